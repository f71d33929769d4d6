<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.logwake</groupId>
    <artifactId>logwake-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>logwake-driver</artifactId>
  <name>Logwake driver</name>

  <dependencies>
    <dependency>
      <groupId>io.logwake</groupId>
      <artifactId>logwake-sql-extensions</artifactId>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
    </dependency>
    <!-- For logwake-driver-all.jar alone, whose relocated SLF4J cannot see an application's provider. -->
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-jdk14</artifactId>
      <scope>runtime</scope>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>com.h2database</groupId>
      <artifactId>h2</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.postgresql</groupId>
      <artifactId>postgresql</artifactId>
      <scope>provided</scope>
    </dependency>
  </dependencies>

  <profiles>
    <!-- The driver with its dependencies relocated. -Dquick leaves it out. -->
    <profile>
      <id>all-jar</id>
      <activation>
        <property>
          <name>!quick</name>
        </property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-shade-plugin</artifactId>
            <executions>
              <execution>
                <goals>
                  <goal>shade</goal>
                </goals>
                <configuration>
                  <outputFile>${project.build.directory}/logwake-driver-all.jar</outputFile>
                  <createDependencyReducedPom>false</createDependencyReducedPom>
                  <!-- What compiling a view loads. Calcite's other libraries serve its own query engine. -->
                  <artifactSet>
                    <includes>
                      <include>io.logwake:*</include>
                      <include>org.apache.calcite:*</include>
                      <include>org.apache.calcite.avatica:avatica-core</include>
                      <include>com.fasterxml.jackson.core:jackson-core</include>
                      <include>com.google.guava:guava</include>
                      <include>com.google.guava:failureaccess</include>
                      <include>com.jayway.jsonpath:json-path</include>
                      <include>commons-codec:commons-codec</include>
                      <include>org.apache.commons:commons-math3</include>
                      <include>org.codehaus.janino:*</include>
                      <include>org.jooq:joou-java-6</include>
                      <include>org.locationtech.jts:jts-core</include>
                      <include>org.slf4j:*</include>
                    </includes>
                  </artifactSet>
                  <relocations>
                    <relocation>
                      <pattern>com.fasterxml.</pattern>
                      <shadedPattern>io.logwake.shaded.com.fasterxml.</shadedPattern>
                    </relocation>
                    <relocation>
                      <pattern>com.google.</pattern>
                      <shadedPattern>io.logwake.shaded.com.google.</shadedPattern>
                    </relocation>
                    <relocation>
                      <pattern>com.jayway.</pattern>
                      <shadedPattern>io.logwake.shaded.com.jayway.</shadedPattern>
                    </relocation>
                    <relocation>
                      <pattern>org.apache.</pattern>
                      <shadedPattern>io.logwake.shaded.org.apache.</shadedPattern>
                    </relocation>
                    <relocation>
                      <pattern>org.codehaus.</pattern>
                      <shadedPattern>io.logwake.shaded.org.codehaus.</shadedPattern>
                    </relocation>
                    <relocation>
                      <pattern>org.joou.</pattern>
                      <shadedPattern>io.logwake.shaded.org.joou.</shadedPattern>
                    </relocation>
                    <relocation>
                      <pattern>org.locationtech.</pattern>
                      <shadedPattern>io.logwake.shaded.org.locationtech.</shadedPattern>
                    </relocation>
                    <relocation>
                      <pattern>org.slf4j.</pattern>
                      <shadedPattern>io.logwake.shaded.org.slf4j.</shadedPattern>
                    </relocation>
                  </relocations>
                  <filters>
                    <filter>
                      <artifact>*:*</artifact>
                      <excludes>
                        <exclude>**/module-info.class</exclude>
                        <exclude>META-INF/MANIFEST.MF</exclude>
                        <exclude>META-INF/*.SF</exclude>
                        <exclude>META-INF/*.DSA</exclude>
                        <exclude>META-INF/*.RSA</exclude>
                        <exclude>META-INF/maven/**</exclude>
                        <exclude>META-INF/proguard/**</exclude>
                        <exclude>META-INF/versions/**</exclude>
                        <exclude>assets/**</exclude>
                        <exclude>codegen/**</exclude>
                        <exclude>*.proto</exclude>
                      </excludes>
                    </filter>
                    <filter>
                      <artifact>org.apache.calcite*:*</artifact>
                      <excludes>
                        <exclude>META-INF/services/java.sql.Driver</exclude>
                      </excludes>
                    </filter>
                  </filters>
                  <transformers>
                    <transformer implementation="org.apache.maven.plugins.shade.resource.ManifestResourceTransformer">
                      <manifestEntries>
                        <Implementation-Title>${project.name}</Implementation-Title>
                        <Implementation-Version>${project.version}</Implementation-Version>
                      </manifestEntries>
                    </transformer>
                    <transformer implementation="org.apache.maven.plugins.shade.resource.ServicesResourceTransformer"/>
                    <transformer implementation="org.apache.maven.plugins.shade.resource.AppendingTransformer">
                      <resource>META-INF/LICENSE</resource>
                    </transformer>
                    <transformer implementation="org.apache.maven.plugins.shade.resource.AppendingTransformer">
                      <resource>META-INF/LICENSE.txt</resource>
                    </transformer>
                    <transformer implementation="org.apache.maven.plugins.shade.resource.AppendingTransformer">
                      <resource>META-INF/NOTICE</resource>
                    </transformer>
                    <transformer implementation="org.apache.maven.plugins.shade.resource.AppendingTransformer">
                      <resource>META-INF/NOTICE.txt</resource>
                    </transformer>
                  </transformers>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>

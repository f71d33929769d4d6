<?xml version="1.0" encoding="UTF-8"?>
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>archive</id>
  <formats>
    <format>zip</format>
  </formats>
  <baseDirectory>logwake-kafka-${project.version}</baseDirectory>
  <files>
    <file>
      <source>src/archive/THIRD-PARTY.txt</source>
    </file>
    <file>
      <source>../docs/reference/kafka.md</source>
      <destName>README.md</destName>
    </file>
  </files>
  <dependencySets>
    <!-- Kafka and SLF4J are the worker's. -->
    <dependencySet>
      <outputDirectory>lib</outputDirectory>
      <includes>
        <include>io.logwake:*</include>
        <include>com.fasterxml.jackson.core:jackson-core</include>
        <include>com.h2database:h2</include>
        <include>org.postgresql:postgresql</include>
      </includes>
    </dependencySet>
  </dependencySets>
</assembly>

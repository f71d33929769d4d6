package io.logwake.shop;

import java.util.List;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.flywaydb.core.Flyway;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.jdbc.DataSourceBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SimpleDriverDataSource;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;
import org.springframework.transaction.support.TransactionTemplate;

/** Starts several times on the database whose URL it is told, and prints what it sees there. */
@SpringBootApplication
public class Shop {
  public static void main(String[] arguments) throws ReflectiveOperationException {
    // Liquibase would otherwise report its use to its makers.
    System.setProperty("liquibase.analytics.enabled", "false");
    String url = arguments[0];
    try (ConfigurableApplicationContext context =
        start(url, "--spring.jpa.hibernate.ddl-auto=validate")) {
      System.out.println("migrated: " + sell(context));
      Flyway flyway = Flyway.configure().dataSource(url, null, null).cleanDisabled(false).load();
      flyway.clean();
      flyway.migrate();
      System.out.println("cleaned and migrated: " + sell(context));
      flyway.clean();
    }
    System.out.println("by their own URLs: " + besidePlainDataSource(url));
    for (int run = 1; run <= 2; run++) {
      try (ConfigurableApplicationContext context =
          start(
              url,
              "--spring.jpa.hibernate.ddl-auto=create-drop",
              "--spring.flyway.enabled=false")) {
        new ResourceDatabasePopulator(new ClassPathResource("db/migration/V2__revenue.sql"))
            .execute(context.getBean(DataSource.class));
        System.out.println("created: " + sell(context));
      }
    }
  }

  /** Only Flyway, Liquibase and a second data source go through Logwake. */
  private static List<String> besidePlainDataSource(String url)
      throws ReflectiveOperationException {
    try (ConfigurableApplicationContext context =
        start(
            url.replace("jdbc:logwake:", "jdbc:"),
            "--spring.flyway.url=" + url,
            "--spring.flyway.clean-disabled=false",
            // Liquibase may have run first.
            "--spring.flyway.baseline-on-migrate=true",
            "--spring.flyway.baseline-version=0",
            "--spring.liquibase.enabled=true",
            "--spring.liquibase.url=" + url,
            "--annex.url=" + url)) {
      context.getBean(Sales.class).save(new Sale("north", 50));
      List<String> seen =
          new JdbcTemplate(dataSource(context, "annex"))
              .queryForList(
                  "SELECT region FROM CHANGES('revenue', 'dashboard') UNION ALL SELECT item FROM CHANGES('stock', 'buyer') ORDER BY 1",
                  String.class);
      context.getBean(Flyway.class).clean();
      return seen;
    }
  }

  /** Builds it with Boot's DataSourceProperties, whose package differs between Boot 3 and 4. */
  private static DataSource dataSource(ConfigurableApplicationContext context, String prefix)
      throws ReflectiveOperationException {
    String bean =
        Stream.of(context.getBeanDefinitionNames())
            .filter(name -> name.endsWith(".DataSourceProperties"))
            .findFirst()
            .orElseThrow();
    Class<?> type = context.getBean(bean).getClass();
    Object properties = Binder.get(context.getEnvironment()).bindOrCreate(prefix, type);
    Object builder = type.getMethod("initializeDataSourceBuilder").invoke(properties);
    return ((DataSourceBuilder<?>) builder).type(SimpleDriverDataSource.class).build();
  }

  private static ConfigurableApplicationContext start(String url, String... options) {
    return SpringApplication.run(
        Shop.class,
        Stream.concat(Stream.of("--spring.datasource.url=" + url), Stream.of(options))
            .toArray(String[]::new));
  }

  /** Commits one transaction, which reads its own effect, and rolls back another. */
  private static String sell(ConfigurableApplicationContext context) {
    Sales sales = context.getBean(Sales.class);
    TransactionTemplate transactions = context.getBean(TransactionTemplate.class);
    Sale first = sales.save(new Sale("north", 50));
    Long own =
        transactions.execute(
            status -> {
              first.amount = 70;
              sales.saveAllAndFlush(List.of(first, new Sale("north", 5)));
              return sales.revenue();
            });
    transactions.executeWithoutResult(
        status -> {
          sales.saveAndFlush(new Sale("south", 1));
          status.setRollbackOnly();
        });
    Object total = sales.totals("south").get(0)[1];
    return own
        + " "
        + sales.changes("dashboard")
        + " "
        + total
        + " by "
        + sales.rewrites()
        + " rewrite";
  }
}

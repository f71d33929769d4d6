package io.logwake.shop;

import java.util.List;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.flywaydb.core.Flyway;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;
import org.springframework.transaction.support.TransactionTemplate;

/** Starts several times on the database whose URL it is told, and prints what it sees there. */
@SpringBootApplication
public class Shop {
  public static void main(String[] arguments) {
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
    return own + " " + sales.changes("dashboard");
  }
}

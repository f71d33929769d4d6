package io.logwake.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.logwake.api.Alert;
import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.Jvm;
import io.logwake.harness.LongRun;
import io.logwake.harness.Polling;
import io.logwake.harness.TestDatabase;
import java.io.File;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.Scanner;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Test;

/** An application that has used Logwake can be unloaded from a container that lives on. */
@LongRun
class RedeployTest {
  @Test
  void noThreadOrCacheKeepsItsClassLoader() throws Exception {
    try (TestDatabase h2 = new TestDatabase(Deployment.FILE);
        TestDatabase postgres = new TestDatabase(Deployment.POSTGRES);
        Jvm container =
            new Jvm(
                Container.class,
                "-XX:SoftRefLRUPolicyMSPerMB=0",
                "-Dpgjdbc.config.cleanup.thread.ttl=100")) {
      container.tell(h2.url() + " " + postgres.url());
      container.expect("unloaded");
      assertThat(h2.connect().rows("SELECT kind FROM logwake.alerts"))
          .containsExactly("refresh failed");
    }
  }

  /**
   * It keeps the databases' drivers, with the JTS that H2 binds to, and runs the application on its
   * main thread.
   */
  static final class Container {
    private record Next(Next next) {}

    private Container() {}

    public static void main(String[] arguments) throws Exception {
      System.setProperty("urls", new Scanner(System.in, UTF_8).nextLine());
      ClassLoader shared = loader(true, ClassLoader.getPlatformClassLoader());
      // A driver's first use makes static exceptions, whose stack traces would hold the caller.
      for (String url : System.getProperty("urls").split(" ", -1)) {
        String name = url.contains(":h2:") ? "org.h2.Driver" : "org.postgresql.Driver";
        Driver driver = (Driver) shared.loadClass(name).getConstructor().newInstance();
        try (Client client = new Client(driver.connect(Traffic.plain(url), new Properties()))) {
          client.failure("SELECT 1 / 0");
        }
      }
      WeakReference<ClassLoader> application = deploy(shared);
      // Java 17 holds the last class whose record methods it has linked, until it links others.
      Next next = new Next(null);
      assertThat(next).isEqualTo(new Next(null)).hasSameHashCodeAs(next).hasToString("" + next);
      Polling.await(
          () -> "the application's class loader to be collected",
          () -> {
            System.gc();
            return application.get() == null;
          });
      System.out.println("unloaded");
    }

    private static WeakReference<ClassLoader> deploy(ClassLoader shared) throws Exception {
      try (URLClassLoader loader = loader(false, shared)) {
        Thread.currentThread().setContextClassLoader(loader);
        ((Callable<?>) loader.loadClass(Application.class.getName()).getConstructor().newInstance())
            .call();
        Thread.currentThread().setContextClassLoader(shared);
        return new WeakReference<>(loader);
      }
    }

    private static URLClassLoader loader(boolean drivers, ClassLoader parent) throws IOException {
      List<URL> urls = new ArrayList<>();
      for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
        if (new File(entry).getName().matches("(h2|jts-core|postgresql)-\\d.*") == drivers) {
          urls.add(new File(entry).toURI().toURL());
        }
      }
      return new URLClassLoader(urls.toArray(URL[]::new), parent);
    }
  }

  /**
   * Starts every kind of Logwake's threads, closes its connections, and deregisters its drivers.
   */
  public static final class Application implements Callable<Boolean> {
    @Override
    public Boolean call() throws Exception {
      Class.forName("io.logwake.jdbc.LogwakeDriver");
      for (String url : System.getProperty("urls").split(" ", -1)) {
        try (Heard heard = new Heard(Traffic.plain(url));
            Client client = new Client(DriverManager.getConnection(url))) {
          client.run(
              "CREATE TABLE t(id INT PRIMARY KEY)",
              "CREATE MATERIALIZED VIEW v REFRESH DEFERRED EVERY 50 MILLISECONDS AS SELECT SUM(1 / id) s FROM t",
              "WATCH t",
              "INSERT INTO t VALUES (0)");
          heard.await(Alert.Kind.REFRESH_FAILED);
          client.await("SELECT id FROM CHANGES('t', 0)", "0");
        }
      }
      deregister();
      return true;
    }

    /** As Tomcat does for an application's drivers. Listing them may register more. */
    private void deregister() throws SQLException {
      for (int pass = 0; pass < 2; pass++) {
        for (Driver driver : DriverManager.drivers().toList()) {
          if (driver.getClass().getClassLoader().equals(getClass().getClassLoader())) {
            DriverManager.deregisterDriver(driver);
          }
        }
      }
    }
  }
}

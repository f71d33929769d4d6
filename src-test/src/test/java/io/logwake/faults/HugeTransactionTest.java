package io.logwake.faults;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.logwake.bench.HugeTransaction;
import io.logwake.harness.Client;
import io.logwake.harness.Deployment;
import io.logwake.harness.Jvm;
import io.logwake.harness.LongRun;
import io.logwake.harness.TestDatabase;
import java.sql.DriverManager;
import java.util.Scanner;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The benchmarks of the same name time this with a million rows. */
@LongRun
class HugeTransactionTest {
  @ParameterizedTest
  @EnumSource(names = {"FILE", "POSTGRES"})
  void oneThatDoesNotFitInTheHeapIsWrittenAndRead(Deployment deployment) throws Exception {
    try (TestDatabase database = new TestDatabase(deployment);
        Jvm application = new Jvm(Application.class, "-Xmx32m")) {
      HugeTransaction.create(database.connect()).close();
      application.tell(database.url() + (database.isPostgres() ? "" : ";CACHE_SIZE=1024"));
      application.expect("right");
    }
  }

  /** Writes 22 MB, which is more than its heap has free. */
  static final class Application {
    private Application() {}

    public static void main(String[] arguments) throws Exception {
      String url = new Scanner(System.in, UTF_8).nextLine();
      new HugeTransaction(24_000, 900).run(new Client(DriverManager.getConnection(url)));
      System.out.println("right");
    }
  }
}

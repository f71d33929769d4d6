package io.logwake.bench;

import io.logwake.harness.Deployment;
import io.logwake.tpcds.TpcdsRun;
import io.logwake.tpch.OrderCost;
import io.logwake.tpch.RewriteSpeed;

/** Runs the benchmark that is named, if its name starts with the value of {@code -Dbenchmark}. */
public final class Benchmarks {
  private Benchmarks() {}

  public static void main(String[] arguments) throws Exception {
    if (!arguments[0].startsWith(System.getProperty("benchmark", ""))) {
      return;
    }
    // Writers turn synchronous_commit off, but the sealer's commits must cost what they do in use.
    System.getProperties().putIfAbsent("postgres.stock", "true");
    switch (arguments[0]) {
      case "h2-speed" -> H2Speed.run();
      case "scaling" -> {
        Scaling.on(Deployment.MEMORY);
        Scaling.on(Deployment.POSTGRES);
      }
      case "footprint" -> {
        Footprint.on(Deployment.FILE);
        Footprint.on(Deployment.POSTGRES);
      }
      case "postgres-tpcb" -> TpcB.on(Deployment.POSTGRES);
      case "h2-tpcb" -> TpcB.on(Deployment.MEMORY);
      case "postgres-contention" -> Contention.on(Deployment.POSTGRES);
      case "h2-contention" -> Contention.on(Deployment.MEMORY);
      case "postgres-stalls" -> Stalls.on(Deployment.POSTGRES);
      case "h2-stalls" -> Stalls.on(Deployment.MEMORY);
      case "postgres-growth" -> Growth.on(Deployment.POSTGRES);
      case "h2-growth" -> Growth.on(Deployment.MEMORY);
      case "postgres-view-work" -> ViewWork.on(Deployment.POSTGRES);
      case "h2-view-work" -> ViewWork.on(Deployment.MEMORY);
      case "h2-write-cost" -> WriteCost.onH2();
      case "h2-durability" -> DurabilityCost.onH2();
      case "h2-backlog" -> Backlog.onH2();
      case "postgres-throughput" -> Throughput.onPostgres();
      case "postgres-write-cost" -> WriteCost.onPostgres();
      case "h2-rewrite" -> rewrite(Deployment.MEMORY);
      case "postgres-rewrite" -> rewrite(Deployment.POSTGRES);
      case "h2-tpch" -> OrderCost.on(Deployment.MEMORY);
      case "postgres-tpch" -> OrderCost.on(Deployment.POSTGRES);
      case "tpcds" -> TpcdsRun.run();
      case "consumers-webhook" -> {
        WebhookSpeed.on(Deployment.FILE);
        WebhookSpeed.on(Deployment.POSTGRES);
      }
      case "consumers-live" -> {
        LiveClients.on(Deployment.AUTO_SERVER);
        LiveClients.on(Deployment.POSTGRES);
      }
      case "history" -> {
        Rounds.part("h2", () -> HistoryLookups.on(Deployment.MEMORY));
        Rounds.part("postgres", () -> HistoryLookups.on(Deployment.POSTGRES));
      }
      case "consumers-compose" -> {
        ComposeCost.on(Deployment.MEMORY);
        ComposeCost.on(Deployment.POSTGRES);
      }
      case "consumers-replication" -> {
        ReplicationSpeed.between(Deployment.FILE, Deployment.POSTGRES);
        ReplicationSpeed.between(Deployment.POSTGRES, Deployment.FILE);
      }
      case "consumers-snapshot" -> {
        LargeSnapshot.on(Deployment.FILE, "pipe");
        LargeSnapshot.on(Deployment.POSTGRES, "xml");
      }
      case "h2-huge-transaction" -> HugeTransaction.compare(Deployment.FILE);
      case "postgres-huge-transaction" -> HugeTransaction.compare(Deployment.POSTGRES);
      default -> throw new IllegalArgumentException("No benchmark is named " + arguments[0]);
    }
  }

  private static void rewrite(Deployment deployment) throws Exception {
    Rounds.part("unused", () -> UnusedRewrite.on(deployment));
    Rounds.part("tpch", () -> RewriteSpeed.on(deployment));
  }
}

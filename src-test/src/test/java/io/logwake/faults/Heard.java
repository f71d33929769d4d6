package io.logwake.faults;

import io.logwake.api.Alert;
import io.logwake.api.Alerts;
import io.logwake.harness.Polling;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** A listener for one database's alerts. */
public final class Heard implements Consumer<Alert>, AutoCloseable {
  private final String database;
  private final List<Alert> alerts = new CopyOnWriteArrayList<>();

  public Heard(String plainUrl) {
    database = plainUrl.split("[?;]", 2)[0];
    Alerts.addListener(this);
  }

  @Override
  public void accept(Alert alert) {
    if (alert.database().equals(database)) {
      alerts.add(alert);
    }
  }

  List<Alert> of(Alert.Kind kind) {
    return alerts.stream().filter(alert -> alert.kind() == kind).toList();
  }

  public Alert await(Alert.Kind kind) throws SQLException {
    Polling.await(() -> kind + " among " + alerts, () -> !of(kind).isEmpty());
    return of(kind).get(0);
  }

  @Override
  public void close() {
    Alerts.removeListener(this);
  }
}

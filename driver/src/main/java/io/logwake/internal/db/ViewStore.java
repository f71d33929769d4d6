package io.logwake.internal.db;

import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.delta.Program;
import java.sql.SQLException;
import java.util.List;

/** Creates, loads and checks the tables of Logwake views. */
public interface ViewStore {
  /** The session's time zone, in which a view created now is kept whoever writes. */
  String timeZone() throws SQLException;

  /** Creates one of a program's tables, without its indexes, as the compiler asks for it. */
  void createTable(String name, String definition, boolean delta) throws SQLException;

  /** Creates the rest of a view. Where DDL commits, the visible one gets its name later. */
  void create(int view, Name name, List<String> columns, String query, Program program)
      throws SQLException;

  /**
   * Waits out writers that do not know the published view, loads and checks it, and names it.
   *
   * @param oneAnswer false if the query leaves a choice, such as among ties, so that its rows may
   *     differ from the view's
   */
  void activate(int view, Name name, boolean oneAnswer) throws SQLException;

  /** Computes the view anew, and applies the difference. */
  void refresh(int view) throws SQLException;

  /**
   * A query for one row: how many rows the view is {@code missing}, and how many are {@code extra}.
   */
  String check(int view) throws SQLException;

  /** Fails with LW005 if one of the database's ordinary views reads this one. */
  void refuseIfRead(Name view) throws SQLException;

  /** Stops a view's upkeep and drops its visible table. Its other tables may go later. */
  void drop(int view) throws SQLException;
}

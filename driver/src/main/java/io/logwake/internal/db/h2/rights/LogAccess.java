package io.logwake.internal.db.h2.rights;

import static java.util.Objects.requireNonNullElse;

import io.logwake.internal.catalog.HolderCatalog;
import io.logwake.internal.catalog.StoredHolder;
import io.logwake.internal.catalog.Subscription;
import io.logwake.internal.connection.SqlRunner;
import io.logwake.internal.db.h2.engine.H2Member;
import io.logwake.internal.db.h2.engine.OwnSessions;
import io.logwake.internal.db.h2.schema.BoundCatalog;
import io.logwake.internal.db.h2.schema.CatalogBinder;
import io.logwake.internal.db.h2.schema.ObjectLookup;
import io.logwake.internal.db.h2.schema.TriggerKind;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.h2.engine.DbObject;
import org.h2.engine.Right;
import org.h2.engine.RightOwner;
import org.h2.engine.Role;
import org.h2.engine.User;
import org.h2.table.Table;
import org.jspecify.annotations.Nullable;

/**
 * Makes SELECT on a source imply SELECT on its log, and on its pending rows, which AS_OF reads.
 *
 * <p>A stored grant would outlast a REVOKE on the source, and a guarding view would make each page
 * cost the whole log. So a reader gets a role that exists only in memory, and whose rights are
 * worked out whenever H2 asks for one. H2's own check thus covers every way to read the table.
 */
public final class LogAccess {
  private static final Pattern LOG = Pattern.compile("(?i)(?:log|pending)_(\\d{1,9})");

  /** How far the log reaches. Whoever can read these can also lock them, and stall the sealer. */
  private static final Pattern MARKS = Pattern.compile("(?i)log_end|source_log");

  /** A question about the records that a subscription delivers. */
  public interface Question<T> {
    T ask(SqlRunner sql, Subscription subscription) throws SQLException;
  }

  private final ObjectLookup objects;
  private final CatalogBinder binder;
  private final OwnSessions sessions;
  private final Set<User> admitted = ConcurrentHashMap.newKeySet();

  public LogAccess(ObjectLookup objects, CatalogBinder binder, OwnSessions sessions) {
    this.objects = objects;
    this.binder = binder;
    this.sessions = sessions;
  }

  /** Only an administrator may read what is left of a table that is gone. */
  public static boolean mayRead(User user, @Nullable Table table) {
    return user.isAdmin() || (table != null && user.hasTableRight(table, Right.SELECT));
  }

  public boolean mayRead(User user, int source) {
    return mayRead(user, objects.tableOf(TriggerKind.ROW, source));
  }

  /** Whether {@code name}, as a holder's owner is stored, is this user's. */
  public boolean isUser(User user, @Nullable String name) {
    return name != null && user.equals(objects.database().findUser(name));
  }

  /**
   * A holder's owner, by the columns {@code owner} and {@code owner_id}; see OwnerMarkerTables.
   * Null once that user is dropped.
   */
  public @Nullable User owner(@Nullable String name, @Nullable Integer id) {
    if (id == null) {
      User named = objects.database().findUser(requireNonNullElse(name, ""));
      return named != null && named.isAdmin() ? named : null;
    }
    Table mark = objects.find("owner_" + id);
    for (RightOwner candidate : objects.database().getAllUsersAndRoles()) {
      if (mark != null && candidate instanceof User user && user.getRightForObject(mark) != null) {
        return user;
      }
    }
    return null;
  }

  /** Gives the role to a user who may read a source or owns a holder, until the database closes. */
  public void admit(User user) throws SQLException {
    if (user.isAdmin() || admitted.contains(user) || !isReader(user)) {
      return;
    }
    synchronized (this) {
      if (!admitted.contains(user)) {
        Role role = new Role(objects.database(), 0, "logwake_reader", true);
        H2Member.GRANTED_RIGHTS.set(role, new ImpliedRights(user, role));
        user.grantRole(role, new Right(objects.database(), 0, user, role));
        admitted.removeIf(known -> !known.isValid());
        admitted.add(user);
      }
    }
  }

  private boolean isReader(User user) throws SQLException {
    BoundCatalog catalog = binder.catalog();
    return catalog.sources().stream().anyMatch(source -> mayRead(user, source.table()))
        || (catalog.installed()
            && sessions.withSql(sql -> new HolderCatalog(sql).all()).stream()
                .anyMatch(holder -> isUser(user, holder.owner())));
  }

  /**
   * Asks a question on Logwake's own account, with no more rights for the subscription's condition
   * than the holder's owner has. Where it cannot be evaluated so, all records count.
   *
   * @param own a session of Logwake's own
   */
  public <T> T atMost(
      SqlRunner own, StoredHolder holder, Subscription subscription, Question<T> question)
      throws SQLException {
    User owner = holder.owner() == null ? null : objects.database().findUser(holder.owner());
    return (owner == null ? subscription.unfiltered() : subscription)
        .atMost(
            part -> {
              if (owner == null || owner.isAdmin() || part.filter() == null) {
                return question.ask(own, part);
              }
              admit(owner);
              return sessions.callAs(
                  owner, session -> question.ask(OwnSessions.sql(session), part));
            });
  }

  /** Stands in for a role's map of rights, in which H2 only ever looks one object up. */
  private final class ImpliedRights extends HashMap<DbObject, Right> {
    private static final long serialVersionUID = 1;

    private final transient User user;
    private final transient Role role;

    ImpliedRights(User user, Role role) {
      this.user = user;
      this.role = role;
    }

    @Override
    public @Nullable Right get(@Nullable Object object) {
      if (!(object instanceof Table table) || !table.equals(objects.find(table.getName()))) {
        return null;
      }
      Matcher log = LOG.matcher(table.getName());
      boolean granted =
          log.matches()
              ? mayRead(user, Integer.parseInt(log.group(1)))
              : MARKS.matcher(table.getName()).matches();
      return granted ? new Right(objects.database(), 0, role, Right.SELECT, table) : null;
    }
  }
}

package io.logwake.internal.sql.mask;

import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.syntax.Token;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Rows as values, as in {@code json_agg(t)} and {@code COUNT(t.*)}. Such a row is NULL where an
 * outer join pads its table, so the table gets a column that is NULL only there.
 */
final class WholeRowMasker {
  private static final String PRESENT = "$present";

  private WholeRowMasker() {}

  /** Whether the statement has the alias by itself, or before a star, in a call or a cast. */
  static boolean mayBeUsed(TokenSpan any, String alias) {
    TokenSpan all = any.whole();
    for (int i = 0; i < all.size(); i++) {
      Token next = all.get(all.sees(i + 1, ".", "*") ? i + 3 : i + 1);
      boolean alone = all.get(i - 1).in(Set.of("(", ",")) && next.in(Set.of(")", ",", "ORDER"));
      if ((alone || next.is("::"))
          && all.get(i).isIdentifier()
          && alias.startsWith(NameScope.qualified(all.key(i), ""))) {
        return true;
      }
    }
    return false;
  }

  /** The table with that column after its own. */
  static MaskedQuery marked(MaskedQuery table, StandInRegistry standIns) {
    MaskedFrom from = MaskedFrom.of(table, standIns.freshName());
    List<MaskedExpr> values =
        new ArrayList<>(from.star().stream().map(MaskedFrom.Column::value).toList());
    values.add(MaskedExpr.text(List.of("TRUE")));
    List<String> names = new ArrayList<>(table.columns());
    names.add(PRESENT);
    return standIns.select(values, names, from.order(), from).bracketed();
  }

  /** The row of a marked table. It has a value if all of the table's columns have names. */
  static NameScope.Row of(String alias, MaskedQuery table) {
    MaskedExpr present = new MaskedExpr.ColumnName(alias, PRESENT);
    if (!table.columns().equals(table.distinctColumns())) {
      return new NameScope.Row(present, null);
    }
    MaskedExprBuilder row = new MaskedExprBuilder().add("(SELECT \"$row\" FROM (");
    String before = "SELECT";
    for (String column : table.columns()) {
      row.add(before).add(new MaskedExpr.ColumnName(alias, column)).add("AS " + Name.quote(column));
      before = ",";
    }
    return new NameScope.Row(present, row.add(") \"$row\" WHERE").add(present).add(")").build());
  }
}

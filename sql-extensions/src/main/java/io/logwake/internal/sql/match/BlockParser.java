package io.logwake.internal.sql.match;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.logwake.internal.sql.Name;
import io.logwake.internal.sql.SqlState;
import io.logwake.internal.sql.match.MatchCatalog.Field;
import io.logwake.internal.sql.match.Term.Kind;
import io.logwake.internal.sql.syntax.SqlPart;
import io.logwake.internal.sql.syntax.TableReference;
import io.logwake.internal.sql.syntax.Token;
import io.logwake.internal.sql.syntax.TokenCursor;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.UUID;
import java.util.function.BooleanSupplier;

/**
 * Reads the queries of one statement. A form whose meaning is not certain gives a {@link Mismatch}.
 */
final class BlockParser {
  private static final Set<String> SET_OPERATORS = Token.words("UNION INTERSECT EXCEPT MINUS");
  private static final Set<String> CLAUSES =
      Token.words(
          "FROM WHERE GROUP HAVING ORDER LIMIT OFFSET FETCH FOR WINDOW QUALIFY UNION INTERSECT EXCEPT MINUS");
  private static final Set<String> LIMIT_WORDS =
      Token.words("LIMIT OFFSET FETCH FIRST NEXT ROW ROWS ONLY WITH TIES ALL");

  final MatchCatalog catalog;
  final TokenCursor tokens;
  final String text;

  /** The tables that were written without a schema. */
  final Set<Name> unqualified = new HashSet<>();

  /** The common table expressions, which on some databases a table of that name would hide. */
  final Set<String> commonTables = new HashSet<>();

  private final NavigableMap<Integer, Integer> parameters;
  private final Set<Integer> tableStarts;

  BlockParser(SqlPart statement, MatchCatalog catalog) {
    this.catalog = catalog;
    this.text = statement.text();
    this.tokens = new TokenCursor(text, catalog.naming());
    this.parameters = statement.parameters();
    this.tableStarts =
        TableReference.in(text, catalog.naming()).stream()
            .map(TableReference::start)
            .collect(toSet());
  }

  /** The query that starts at a token, and that uses nothing of the statement around it. */
  QueryBlock alone(int first) throws SQLException {
    return parsedAt(
        first,
        () -> query(new Scope(null, true, catalog.naming())),
        () -> tokens.atEnd() || tokens.sees(")"));
  }

  private interface Parse {
    QueryBlock run() throws SQLException;
  }

  private QueryBlock parsedAt(int first, Parse parse, BooleanSupplier endsHere)
      throws SQLException {
    tokens.moveTo(first);
    try {
      QueryBlock block = parse.run();
      if (!endsHere.getAsBoolean()) {
        throw unreadable();
      }
      return block;
    } catch (SQLException e) {
      throw SqlState.SYNTAX.matches(e) ? unreadable() : e;
    }
  }

  /** The first token, and each that starts a query in brackets. */
  List<Integer> queryStarts() {
    List<Integer> starts = new ArrayList<>(List.of(0));
    for (int i = 1; tokens.get(i).kind() != Token.Kind.END; i++) {
      if (tokens.get(i - 1).is("(") && (tokens.get(i).is("SELECT") || tokens.get(i).is("WITH"))) {
        starts.add(i);
      }
    }
    return starts;
  }

  /** The tokens that start a SELECT which a set operator may join to others. */
  List<Integer> operandStarts() {
    List<Integer> starts = new ArrayList<>();
    boolean combines = false;
    for (int i = 0; tokens.get(i).kind() != Token.Kind.END; i++) {
      combines |= tokens.get(i).in(SET_OPERATORS);
      if (tokens.get(i).is("SELECT")) {
        starts.add(i);
      }
    }
    return combines ? starts : List.of();
  }

  /** The same as {@link #alone} for one operand, without the order and the limit of the whole. */
  QueryBlock operandAlone(int first) throws SQLException {
    boolean mayBeLast =
        (tokens.get(first - 1).in(SET_OPERATORS) || tokens.get(first - 2).in(SET_OPERATORS))
            && !tokens.get(first - 1).is("(");
    Set<String> ends = Set.of(")", "ORDER", "LIMIT", "OFFSET", "FETCH");
    return parsedAt(
        first,
        () -> select(new Scope(null, true, catalog.naming())),
        () ->
            tokens.peek().in(SET_OPERATORS)
                || (mayBeLast && (tokens.atEnd() || tokens.peek().in(ends))));
  }

  private Mismatch unreadable() {
    return new Mismatch(
        "the form with "
            + tokens.peek().shown()
            + " at "
            + tokens.where(tokens.peek())
            + " is not matched");
  }

  QueryBlock query(Scope around) throws SQLException {
    if (tokens.accept("WITH")) {
      do {
        String name = tokens.identifier("a name");
        List<String> columns = tokens.sees("(") ? names() : List.of();
        tokens.expect("AS", "(");
        around.commonTables.put(
            catalog.naming().key(name), renamed(derived(query(around.inner(true))), name, columns));
        commonTables.add(name);
        tokens.expect(")");
      } while (tokens.accept(","));
    }
    boolean bracketed = tokens.sees("(");
    Scope scope = around.inner(false);
    QueryBlock block = operand(scope, around);
    if (tokens.peek().in(SET_OPERATORS) || (bracketed && !tokens.atEnd() && !tokens.sees(")"))) {
      scope = around.inner(true);
      scope.sources.add(setOperation(block, around));
      block = QueryBlock.over(scope.sources.get(0));
    } else if (bracketed) {
      return block;
    }
    List<QueryBlock.Sort> order =
        tokens.accept("ORDER", "BY") ? order(block.items(), scope) : List.of();
    return block.sorted(order, limit());
  }

  private QueryBlock operand(Scope scope, Scope around) throws SQLException {
    if (!tokens.accept("(")) {
      return select(scope);
    }
    QueryBlock block = query(around.inner(false));
    tokens.expect(")");
    return block;
  }

  /** A derived table that stands for all the operands. */
  private Source setOperation(QueryBlock first, Scope around) throws SQLException {
    List<Source> operands = new ArrayList<>(List.of(derived(first)));
    StringBuilder key = new StringBuilder(operands.get(0).kind());
    while (tokens.peek().in(SET_OPERATORS)) {
      key.append(tokens.take().upper()).append(tokens.accept("ALL") ? " ALL" : "");
      tokens.accept("DISTINCT");
      operands.add(derived(operand(around.inner(false), around)));
      key.append(operands.get(operands.size() - 1).kind());
    }
    List<Field> fields =
        first.items().stream().map(item -> new Field(item.name(), null, true, false)).toList();
    QueryBlock all =
        new QueryBlock(
            operands, List.of(), false, List.of(), List.of(), List.of(), List.of(), List.of(),
            List.of(), "");
    return new Source(unnamed(key.toString(), fields), all, "");
  }

  static Source derived(QueryBlock query) throws Mismatch {
    List<Field> fields =
        query.items().stream()
            .map(item -> new Field(item.name(), item.value().type(), true, false))
            .toList();
    return new Source(unnamed(new CanonicalTexts().of(query), fields), query, "");
  }

  private static MatchCatalog.Table unnamed(String key, List<Field> fields) {
    Name digest =
        new Name(null, UUID.nameUUIDFromBytes(key.getBytes(StandardCharsets.UTF_8)).toString());
    return new MatchCatalog.Table(digest, fields, List.of(), List.of());
  }

  /** Another use of a source, whose first columns get these names. */
  static Source renamed(Source source, String alias, List<String> names) throws Mismatch {
    MatchCatalog.Table table = source.table;
    List<Field> fields = new ArrayList<>(table.fields());
    if (names.size() > fields.size()
        || (!names.isEmpty() && !fields.stream().allMatch(Field::visible))) {
      throw new Mismatch("an alias lists other columns than its table has");
    }
    for (int i = 0; i < names.size(); i++) {
      fields.set(i, new Field(names.get(i), fields.get(i).type(), true, fields.get(i).neverNull()));
    }
    return new Source(
        new MatchCatalog.Table(table.name(), fields, table.key(), table.indexes()),
        source.query,
        alias);
  }

  private QueryBlock select(Scope scope) throws SQLException {
    tokens.expect("SELECT");
    int list = tokens.index();
    tokens.skipUntil(
        () ->
            endsClause()
                && !(tokens.sees("FROM") && tokens.peek(-1).is("DISTINCT"))
                && !tokens.peek(-1).is("WITHIN"));
    int listEnd = tokens.index();
    List<Term> where =
        tokens.accept("FROM") ? new FromParser(this, tokens, scope).read() : new ArrayList<>();
    int fromEnd = tokens.index();
    tokens.moveTo(list);
    TermParser terms = new TermParser(this, tokens, scope);
    boolean distinct = !tokens.accept("ALL") && tokens.accept("DISTINCT");
    int onList = distinct && tokens.accept("ON") ? tokens.index() : -1;
    if (onList >= 0) {
      tokens.skipBrackets();
    }
    List<QueryBlock.Item> items = new ArrayList<>();
    do {
      items.addAll(item(terms, listEnd));
    } while (tokens.accept(","));
    if (tokens.index() != listEnd) {
      throw unreadable();
    }
    List<Term> distinctOn = new ArrayList<>();
    if (onList >= 0) {
      tokens.moveTo(onList + 1);
      order(items, scope).forEach(sort -> distinctOn.add(sort.value()));
    }
    tokens.moveTo(fromEnd);
    if (tokens.accept("WHERE")) {
      where.addAll(Precedence.expression(terms.row(this::endsClause)).conjuncts());
    }
    ItemReferences references = new ItemReferences(this, items, terms);
    List<Term> groups = new ArrayList<>();
    if (tokens.accept("GROUP", "BY")) {
      do {
        groups.add(references.group());
      } while (tokens.accept(","));
    }
    List<Term> having = tokens.accept("HAVING") ? references.condition().conjuncts() : List.of();
    return new QueryBlock(
        scope.sources,
        items,
        distinct && onList < 0,
        distinctOn,
        where,
        groups,
        having,
        List.of(),
        List.of(),
        tokens.text(listEnd, fromEnd));
  }

  private List<QueryBlock.Item> item(TermParser terms, int listEnd) throws SQLException {
    int first = tokens.index();
    tokens.skipUntil(() -> tokens.sees(",") || tokens.index() == listEnd);
    int end = tokens.index();
    tokens.moveTo(first);
    if (tokens.get(end - 1).is("*")) {
      return star(terms);
    }
    Token last = tokens.get(end - 1);
    boolean named = end - first > 2 && tokens.get(end - 2).is("AS");
    int alias = end - (named ? 2 : 1);
    List<Term> row = terms.row(() -> tokens.index() >= alias);
    if (!named && tokens.index() < end) {
      named =
          !row.isEmpty()
              && row.stream().noneMatch(term -> term.kind() == Kind.UNKNOWN)
              && row.get(row.size() - 1).isValue()
              && last.isIdentifier()
              && !last.in(Set.of("ISNULL", "NOTNULL"));
      if (!named) {
        tokens.moveTo(first);
        row = terms.row(() -> tokens.index() >= end);
      }
    }
    if (!named && tokens.index() != end) {
      throw unreadable();
    }
    tokens.moveTo(end);
    Term value = Precedence.expression(row);
    String own = value.column() == null ? "" : value.column().field().name();
    return List.of(new QueryBlock.Item(named ? last.identifier(catalog.naming()) : own, value));
  }

  private List<QueryBlock.Item> star(TermParser terms) throws SQLException {
    List<Source> sources = terms.scope().sources;
    if (!tokens.sees("*")) {
      sources = List.of(terms.scope().source(terms.path()).orElseThrow(this::unreadable));
      tokens.expect(".");
    }
    tokens.expect("*");
    if (sources.stream().anyMatch(source -> !source.merged.isEmpty())) {
      throw new Mismatch("it has a * over a join with USING");
    }
    return sources.stream()
        .flatMap(source -> QueryBlock.over(source).items().stream())
        .filter(item -> requireNonNull(item.value().column()).field().visible())
        .toList();
  }

  private List<QueryBlock.Sort> order(List<QueryBlock.Item> items, Scope scope)
      throws SQLException {
    ItemReferences references =
        new ItemReferences(this, items, new TermParser(this, tokens, scope));
    List<QueryBlock.Sort> order = new ArrayList<>();
    do {
      Term value = references.sortKey();
      String direction = !tokens.accept("ASC") && tokens.accept("DESC") ? " DESC" : "";
      order.add(
          new QueryBlock.Sort(
              value,
              direction + (tokens.accept("NULLS") ? " NULLS " + tokens.take().upper() : "")));
    } while (tokens.accept(","));
    return order;
  }

  private List<Term> limit() {
    List<Term> limit = new ArrayList<>();
    while (tokens.peek().in(LIMIT_WORDS)
        || tokens.peek().kind() == Token.Kind.NUMBER
        || tokens.peek().kind() == Token.Kind.PARAMETER) {
      Token token = tokens.peek();
      limit.add(
          token.kind() == Token.Kind.PARAMETER
              ? parameter()
              : Term.leaf(Kind.WORD, tokens.take().upper(), token.start(), token.end()));
    }
    return limit;
  }

  boolean endsClause() {
    return tokens.peek().in(CLAUSES) && !tokens.peek(-1).is(".") && !tokens.peek(-1).is("AS");
  }

  /** Whether the bracket at a token holds a query, and not a join. */
  boolean opensQuery(int index) {
    int next = index;
    while (tokens.get(next).is("(")) {
      next++;
    }
    return tokens.get(next).is("SELECT") || tokens.get(next).is("WITH");
  }

  Term parameter() {
    Token token = tokens.take();
    return Term.leaf(
        Kind.PARAMETER, String.valueOf(parameters.get(token.start())), token.start(), token.end());
  }

  List<String> names() throws SQLException {
    List<String> names = new ArrayList<>();
    tokens.expect("(");
    do {
      names.add(tokens.identifier("a column"));
    } while (tokens.accept(","));
    tokens.expect(")");
    return names;
  }

  /** The table whose name starts at an offset. */
  MatchCatalog.Table table(Name written, int start) throws SQLException {
    if (!tableStarts.contains(start)) {
      throw new Mismatch("it reads something other than a table");
    }
    MatchCatalog.Table table = catalog.table(written);
    if (written.schema() == null) {
      unqualified.add(table.name());
    }
    return table;
  }
}

package io.logwake.internal.sql.analyze;

import io.logwake.internal.sql.CompilerFault;
import io.logwake.internal.sql.SqlState;
import io.logwake.internal.sql.mask.ClockComparisons;
import io.logwake.internal.sql.mask.MaskedQuery;
import io.logwake.internal.sql.mask.QueryMasker;
import io.logwake.internal.sql.mask.ResultReliability;
import io.logwake.internal.sql.mask.StandInRegistry;
import io.logwake.internal.sql.plan.JoinBlock;
import io.logwake.internal.sql.render.SchemaLookup;
import io.logwake.internal.sql.rewrite.ClockRewrite;
import io.logwake.internal.sql.rewrite.ComputedKeyRewrite;
import io.logwake.internal.sql.rewrite.RankLimitRewrite;
import java.sql.SQLException;
import java.util.List;
import org.apache.calcite.config.CalciteConnectionConfig;
import org.apache.calcite.jdbc.CalciteSchema;
import org.apache.calcite.prepare.CalciteCatalogReader;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rel.type.RelDataTypeSystem;
import org.apache.calcite.runtime.CalciteException;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.SqlParseException;
import org.apache.calcite.sql.parser.SqlParser;
import org.apache.calcite.sql.parser.babel.SqlBabelParserImpl;
import org.apache.calcite.sql.type.SqlTypeFactoryImpl;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.SqlValidatorUtil;

/**
 * Turns a view's query into a plan. Calcite parses the masked query and resolves its names. Its own
 * algebra and decorrelation are not used, because they reason from types that it does not have.
 */
public final class QueryAnalyzer {
  /**
   * A query's plan.
   *
   * @param columns the key of each column's name, or "" where the database makes one up
   * @param views the ordinary views whose definitions are part of the plan
   */
  public record Analysis(
      JoinBlock plan,
      List<String> columns,
      List<SchemaLookup.Definition> views,
      ResultReliability reliability) {}

  private QueryAnalyzer() {}

  /**
   * Analyzes a query that the database accepts.
   *
   * @throws SQLException with state 0A000 and only the construct and its position as the message,
   *     if the query cannot be kept; with XX000 if the compiler itself fails
   */
  public static Analysis analyze(String query, SchemaLookup lookup) throws SQLException {
    return CompilerFault.guard(() -> plan(query, lookup));
  }

  private static Analysis plan(String query, SchemaLookup lookup) throws SQLException {
    StandInRegistry standIns = new StandInRegistry();
    try {
      MaskedQuery masked = new QueryMasker(lookup, standIns).mask(query);
      SqlNode parsed = parse(masked.sql());
      PlannedSyntaxCheck.require(parsed);
      SqlNode resolved = validator(standIns).validate(parsed);
      JoinBlock plan = new QueryPlanner(standIns, lookup).query(resolved, null);
      plan =
          ClockRewrite.stored(
              plan,
              value -> ClockComparisons.markValues(ClockComparisons.mark(value, lookup.naming())));
      return new Analysis(
          ComputedKeyRewrite.stored(RankLimitRewrite.limited(plan)),
          masked.columns(),
          standIns.views(),
          standIns.reliability());
    } catch (SqlParseException | CalciteException e) {
      SQLException refusal =
          SqlState.UNSUPPORTED.error("a name or a join that Logwake cannot resolve");
      refusal.initCause(e);
      throw refusal;
    }
  }

  static SqlNode parse(String masked) throws SqlParseException {
    SqlParser.Config config =
        SqlParser.config()
            .withParserFactory(SqlBabelParserImpl.FACTORY)
            .withIdentifierMaxLength(Integer.MAX_VALUE);
    try {
      return SqlParser.create(masked, config).parseQuery();
    } catch (SqlParseException e) {
      // The parser wraps whatever is thrown within it, so a fault would pass for a refusal.
      if (e.getCause() instanceof RuntimeException fault && !(fault instanceof CalciteException)) {
        throw fault;
      } else if (e.getCause() instanceof AssertionError
          || e.getCause() instanceof VirtualMachineError) {
        throw (Error) e.getCause();
      }
      throw e;
    }
  }

  private static SqlValidator validator(StandInRegistry standIns) {
    CalciteSchema schema = CalciteSchema.createRootSchema(false, false);
    for (int i = 0; i < standIns.tables().size(); i++) {
      schema.add(
          StandInRegistry.tableName(i),
          StandInDeclarations.table(standIns.tables().get(i).width()));
    }
    RelDataTypeFactory types = new SqlTypeFactoryImpl(RelDataTypeSystem.DEFAULT);
    return SqlValidatorUtil.newValidator(
        new StandInDeclarations(),
        new CalciteCatalogReader(schema, List.of(), types, CalciteConnectionConfig.DEFAULT),
        types,
        SqlValidator.Config.DEFAULT
            .withIdentifierExpansion(true)
            .withCallRewrite(false)
            .withTypeCoercionEnabled(false));
  }
}

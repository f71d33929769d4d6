package io.logwake.internal.sql.analyze;

import io.logwake.internal.sql.Naming;
import io.logwake.internal.sql.State;
import io.logwake.internal.sql.mask.Masks;
import io.logwake.internal.sql.mask.QueryMasker;
import io.logwake.internal.sql.plan.Block;
import io.logwake.internal.sql.render.Lookup;
import java.sql.SQLException;
import java.util.List;
import org.apache.calcite.config.CalciteConnectionConfig;
import org.apache.calcite.jdbc.CalciteSchema;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.hep.HepPlanner;
import org.apache.calcite.plan.hep.HepProgram;
import org.apache.calcite.prepare.CalciteCatalogReader;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rel.type.RelDataTypeSystem;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.SqlParseException;
import org.apache.calcite.sql.parser.SqlParser;
import org.apache.calcite.sql.parser.babel.SqlBabelParserImpl;
import org.apache.calcite.sql.type.SqlTypeFactoryImpl;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.SqlValidatorUtil;
import org.apache.calcite.sql2rel.SqlRexContext;
import org.apache.calcite.sql2rel.SqlToRelConverter;

/** Turns a view's query into a plan: mask, parse, resolve names, convert to algebra, flatten. */
public final class Analyzer {
  private Analyzer() {}

  /**
   * The plan of a query that the database accepts.
   *
   * @throws SQLException with state 0A000 and only the construct and its position as the message,
   *     if the query cannot be kept
   */
  public static Block analyze(String query, Lookup lookup) throws SQLException {
    Masks masks = new Masks();
    String masked = new QueryMasker(lookup, masks).mask(query);
    try {
      return new Flattener(masks).flatten(algebra(parse(masked), masked, masks, lookup.naming()));
    } catch (SqlParseException | RuntimeException | AssertionError e) {
      SQLException refusal =
          State.UNSUPPORTED.error(
              "a name, a join or a * in a grouped query that Logwake cannot resolve");
      refusal.initCause(e);
      throw refusal;
    }
  }

  private static SqlNode parse(String masked) throws SqlParseException {
    SqlParser.Config config =
        SqlParser.config()
            .withParserFactory(SqlBabelParserImpl.FACTORY)
            .withIdentifierMaxLength(Integer.MAX_VALUE);
    return SqlParser.create(masked, config).parseQuery();
  }

  private static RelNode algebra(SqlNode query, String masked, Masks masks, Naming naming) {
    CalciteSchema schema = CalciteSchema.createRootSchema(false, false);
    for (int i = 0; i < masks.relations().size(); i++) {
      schema.add(Masks.tableName(i), new MaskedTable(masks.relations().get(i), naming, masked));
    }
    RelDataTypeFactory types = new SqlTypeFactoryImpl(RelDataTypeSystem.DEFAULT);
    CalciteCatalogReader catalog =
        new CalciteCatalogReader(schema, List.of(), types, CalciteConnectionConfig.DEFAULT);
    SqlValidator validator =
        SqlValidatorUtil.newValidator(
            new StandIns(),
            catalog,
            types,
            SqlValidator.Config.DEFAULT.withIdentifierExpansion(true).withCallRewrite(false));
    SqlToRelConverter converter =
        new SqlToRelConverter(
            null,
            validator,
            catalog,
            RelOptCluster.create(
                new HepPlanner(HepProgram.builder().build()), new RexBuilder(types)),
            call -> Analyzer::verbatim,
            SqlToRelConverter.config()
                .withExpand(false)
                .withRelBuilderConfigTransform(
                    c -> c.withSimplify(false).withAggregateUnique(true)));
    return converter.convertQuery(query, true, true).project();
  }

  /** Converts a call as it stands. Calcite's own conversions would add casts. */
  private static RexNode verbatim(SqlRexContext context, SqlCall call) {
    if (call.getKind() == SqlKind.AS) {
      return context.convertExpression(call.operand(0));
    }
    List<RexNode> operands =
        call.getOperandList().stream().map(context::convertExpression).toList();
    return context.getRexBuilder().makeCall(call.getOperator(), operands);
  }
}

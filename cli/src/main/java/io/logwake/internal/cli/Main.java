package io.logwake.internal.cli;

import static java.util.Objects.requireNonNullElse;

import io.logwake.internal.cli.output.StandardError;
import io.logwake.internal.cli.process.ProcessEnvironment;
import io.logwake.internal.connectors.db.DatabaseAdapter;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Arrays;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;

/** The entry point. Exit codes: 0 for success, 1 for a failure, 2 for wrong usage. */
@Command(
    name = "logwake",
    description = "Change logs and incrementally maintained views for a JDBC database.",
    mixinStandardHelpOptions = true,
    scope = ScopeType.INHERIT)
public final class Main {
  private static final int FAILURE = 1;
  private static final int USAGE = 2;

  private Main() {}

  public static void main(String[] args) {
    DatabaseAdapter.all().forEach(adapter -> adapter.logins().prepareProcess());
    System.exit(run(ProcessEnvironment.system(), args));
  }

  static int run(ProcessEnvironment environment, String... args) {
    StandardError messages = environment.messages();
    Arrays.stream(args).forEach(messages.passwords()::addFrom);
    StringWriter help = new StringWriter();
    String version = Main.class.getPackage().getImplementationVersion();
    CommandLine commands = new CommandLine(new Main());
    commands.getCommandSpec().version("logwake " + requireNonNullElse(version, "(unpackaged)"));
    commands
        .addSubcommand(new DemoCommand(environment))
        .addSubcommand(new SqlCommand(environment))
        .addSubcommand(new TailCommand(environment))
        .addSubcommand(new StatusCommand(environment))
        .addSubcommand(new CheckCommand(environment))
        .addSubcommand(new AdviseCommand(environment))
        .addSubcommand(new UninstallCommand(environment))
        .addSubcommand(new ReplicateCommand(environment))
        .addSubcommand(new SpoolCommand(environment))
        .addSubcommand(new WebhookCommand(environment))
        .addSubcommand(new ServeCommand(environment))
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setExpandAtFiles(false)
        .setOut(new PrintWriter(help))
        .setParameterExceptionHandler((e, given) -> usage(e, messages))
        .setExecutionExceptionHandler((e, command, parsed) -> failure(e, messages));
    try {
      int code = commands.execute(args);
      if (!help.toString().isEmpty()) {
        environment.out().write(help.toString());
        environment.out().flush();
      }
      return code;
    } catch (IOException | VirtualMachineError | LinkageError e) {
      return failure(e, messages);
    }
  }

  private static int usage(ParameterException e, StandardError messages) {
    String message = requireNonNullElse(e.getMessage(), "Wrong usage");
    if (e instanceof CommandLine.UnmatchedArgumentException unmatched) {
      // Only the first is named: after a guessed --password comes the password.
      message =
          "Unknown command, option or argument '"
              + unmatched.getUnmatched().get(0).split("=", 2)[0]
              + "'";
    } else if (e.getCommandLine().getParent() == null) {
      message =
          "Name a command: " + String.join(", ", e.getCommandLine().getSubcommands().keySet());
    }
    messages.error(
        message + "; see " + e.getCommandLine().getCommandSpec().qualifiedName() + " --help");
    return USAGE;
  }

  private static int failure(Throwable e, StandardError messages) {
    messages.error(e);
    return FAILURE;
  }
}

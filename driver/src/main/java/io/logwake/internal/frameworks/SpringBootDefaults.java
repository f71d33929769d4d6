package io.logwake.internal.frameworks;

import io.logwake.internal.db.DatabaseTypes;
import io.logwake.internal.session.ConnectionSettings;
import io.logwake.jdbc.LogwakeDriver;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.PropertySource;

/**
 * Gives Spring Boot the defaults that it would derive from the wrapped URL. It is a context
 * initializer since that interface, unlike Boot's own, is the same in Boot 3 and 4.
 */
public final class SpringBootDefaults
    implements ApplicationContextInitializer<ConfigurableApplicationContext> {
  @Override
  public void initialize(ConfigurableApplicationContext context) {
    ConfigurableEnvironment environment = context.getEnvironment();
    Defaults defaults = new Defaults(environment);
    environment.getPropertySources().addLast(defaults);
    ConfigurableListableBeanFactory beans = context.getBeanFactory();
    beans.addBeanPostProcessor(
        new SpringTestDatabaseWrapper(beans, () -> defaults.url("spring.datasource")));
  }

  /** It answers when asked, since a test may set the URL after this was added. */
  private static final class Defaults extends PropertySource<Object> {
    private static final String DRIVER = ".driver-class-name";
    private static final String USER = "spring.datasource.username";

    private final ConfigurableEnvironment environment;

    Defaults(ConfigurableEnvironment environment) {
      super("logwake");
      this.environment = environment;
    }

    @Override
    public @Nullable Object getProperty(String name) {
      if (name.endsWith(DRIVER)) {
        String prefix = name.substring(0, name.length() - DRIVER.length());
        return url(prefix).startsWith(ConnectionSettings.URL_PREFIX)
            ? LogwakeDriver.class.getName()
            : null;
      }
      String url = name.equals(USER) ? url("spring.datasource") : "";
      return url.startsWith(ConnectionSettings.URL_PREFIX)
          ? DatabaseTypes.find(url).flatMap(type -> type.conventionalUser(url)).orElse(null)
          : null;
    }

    /** A URL with a placeholder that has no value is left for Boot to report. */
    private String url(String prefix) {
      try {
        return environment.getProperty(prefix + ".url", "");
      } catch (IllegalArgumentException unresolved) {
        return "";
      }
    }
  }
}

package io.logwake.internal.frameworks;

import io.logwake.internal.session.ConnectionSettings;
import io.logwake.jdbc.LogwakeDataSource;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;

/**
 * Adds Logwake to the embedded database that a Spring Boot test slice, such as {@code DataJpaTest},
 * swaps in for one with Logwake's URL. To prevent the swap would send such tests to the
 * application's own database.
 */
final class SpringTestDatabaseWrapper implements BeanPostProcessor {
  /** Its package differs between Boot 3 and 4. */
  private static final String REPLACEMENT =
      ".TestDatabaseAutoConfiguration$EmbeddedDataSourceFactoryBean";

  private final ConfigurableListableBeanFactory beans;
  private final Supplier<String> replacedUrl;

  SpringTestDatabaseWrapper(ConfigurableListableBeanFactory beans, Supplier<String> replacedUrl) {
    this.beans = beans;
    this.replacedUrl = replacedUrl;
  }

  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    return bean instanceof DataSource embedded
            && beans.containsBeanDefinition(name)
            && String.valueOf(beans.getBeanDefinition(name).getBeanClassName())
                .endsWith(REPLACEMENT)
            && replacedUrl.get().startsWith(ConnectionSettings.URL_PREFIX)
        ? new LogwakeDataSource(embedded)
        : bean;
  }
}

package io.logwake.build;

import io.logwake.harness.Client;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.List;
import java.util.Properties;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The class loader of an application that has only one driver jar and H2's. It notes its loads. */
final class Application extends URLClassLoader {
  private final Set<String> loaded = ConcurrentHashMap.newKeySet();

  Application(Path driverJar) throws IOException {
    super(
        new URL[] {
          driverJar.toUri().toURL(),
          org.h2.Driver.class.getProtectionDomain().getCodeSource().getLocation()
        },
        ClassLoader.getPlatformClassLoader());
  }

  @Override
  protected Class<?> findClass(String name) throws ClassNotFoundException {
    Class<?> found = super.findClass(name);
    loaded.add(name);
    return found;
  }

  Set<String> loaded() {
    return Set.copyOf(loaded);
  }

  List<Driver> drivers() {
    return ServiceLoader.load(Driver.class, this).stream()
        .map(ServiceLoader.Provider::get)
        .toList();
  }

  Client connect(String url) throws SQLException {
    for (Driver driver : drivers()) {
      if (driver.acceptsURL(url)) {
        return new Client(driver.connect(url, new Properties()));
      }
    }
    throw new AssertionError("No driver accepts " + url);
  }
}

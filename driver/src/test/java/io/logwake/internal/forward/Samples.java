package io.logwake.internal.forward;

import java.io.InputStream;
import java.io.Reader;
import java.lang.reflect.Array;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.math.BigDecimal;
import java.net.URI;
import java.sql.Date;
import java.sql.SQLWarning;
import java.sql.Time;
import java.sql.Timestamp;
import java.util.Calendar;
import java.util.Properties;

/** Values for every type in JDBC's signatures. Those of neighbouring seeds differ. */
final class Samples {
  private Samples() {}

  static Object of(Class<?> type, int seed) throws Exception {
    if (type.isArray()) {
      return Array.newInstance(type.getComponentType(), seed);
    }
    if (type.isInterface()) {
      return proxy(
          type,
          (proxy, method, arguments) ->
              switch (method.getName()) {
                case "equals" -> proxy == arguments[0];
                case "hashCode" -> seed;
                case "toString" -> type.getSimpleName() + seed;
                default -> throw new AssertionError("A value was used, not passed on: " + method);
              });
    }
    return switch (type.getSimpleName()) {
      case "void" -> null;
      case "boolean" -> seed % 2 == 0;
      case "byte" -> (byte) seed;
      case "short" -> (short) seed;
      case "int" -> seed;
      case "long" -> (1L << 40) + seed;
      case "float" -> seed + 0.5f;
      case "double" -> seed + 0.1;
      case "String", "Object" -> "text" + seed;
      case "BigDecimal" -> BigDecimal.valueOf(seed);
      case "Date" -> new Date(seed);
      case "Time" -> new Time(seed);
      case "Timestamp" -> new Timestamp(seed);
      case "Calendar" -> new Calendar.Builder().setInstant(seed).build();
      case "URL" -> URI.create("file:/" + seed).toURL();
      case "InputStream" -> InputStream.nullInputStream();
      case "Reader" -> Reader.nullReader();
      case "Class" -> seed % 2 == 0 ? String.class : Object.class;
      case "Properties" -> new Properties();
      case "SQLWarning" -> new SQLWarning();
      default -> throw new AssertionError("No sample of " + type);
    };
  }

  static Object proxy(Class<?> type, InvocationHandler handler) {
    return Proxy.newProxyInstance(Samples.class.getClassLoader(), new Class<?>[] {type}, handler);
  }
}

/** A Spring Boot application that knows nothing of Logwake's classes. */
@NullMarked
package io.logwake.shop;

import org.jspecify.annotations.NullMarked;

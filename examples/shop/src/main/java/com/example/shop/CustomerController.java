package com.example.shop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.springframework.http.HttpStatus.BAD_REQUEST;
import static org.springframework.http.HttpStatus.NOT_FOUND;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.ColumnMapRowMapper;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.security.crypto.bcrypt.BCrypt;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** Changes a customer's login, and shows the audit trail, which no code here writes. */
@RestController
class CustomerController {
  record Login(@Nullable String email, @Nullable String password) {}

  private final JdbcClient jdbc;

  CustomerController(JdbcClient jdbc) {
    this.jdbc = jdbc;
  }

  @PutMapping("/customers/{id}")
  @Transactional
  void change(@PathVariable long id, @RequestBody Login login) {
    String email = login.email();
    String password = login.password();
    if (email == null || !email.contains("@") || email.length() > 80) {
      throw new ResponseStatusException(BAD_REQUEST, "Give an email of up to 80 characters");
    }
    if (password == null || password.isEmpty() || password.getBytes(UTF_8).length > 72) {
      throw new ResponseStatusException(BAD_REQUEST, "Give a password of 1 to 72 bytes");
    }
    // The trail's _user is the database's login. Name the person who is signed in here.
    jdbc.sql("SET LOCAL CHANGE ORIGIN ?").param("shop page").update();
    String update =
        "UPDATE customers SET email = ?, password_hash = ?, password_changed = now() WHERE id = ?";
    if (jdbc.sql(update).params(email, BCrypt.hashpw(password, BCrypt.gensalt()), id).update()
        == 0) {
      throw new ResponseStatusException(NOT_FOUND, "There is no such customer");
    }
  }

  /** Every column of the last 20 records, named in lower case on H2 too. */
  @GetMapping("/audit")
  List<Map<String, @Nullable Object>> audit() {
    return jdbc.sql("SELECT * FROM customer_audit ORDER BY _position DESC LIMIT 20")
        .query(
            new ColumnMapRowMapper() {
              @Override
              protected String getColumnKey(String name) {
                return name.toLowerCase(Locale.ROOT);
              }
            })
        .list();
  }
}

package com.example.shop;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** Stands in for your message broker, and shows the last 20 messages that it was sent. */
@RestController
class Broker {
  record Message(long id, String topic, String payload) {}

  private final Deque<Message> messages = new ArrayDeque<>();

  /** With a real broker, return only once it has confirmed the message. */
  synchronized void send(Message message) {
    messages.addFirst(message);
    if (messages.size() > 20) {
      messages.removeLast();
    }
  }

  @GetMapping("/messages")
  synchronized List<Message> messages() {
    return List.copyOf(messages);
  }
}

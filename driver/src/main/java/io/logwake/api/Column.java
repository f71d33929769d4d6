package io.logwake.api;

/**
 * A column of a source.
 *
 * @param name its exact name, without quotes
 * @param typeName the database's name for its type
 * @param key whether it is a part of the source's key
 */
public record Column(String name, String typeName, boolean key) {}

package io.logwake.internal.sql.plan;

/**
 * What the compiler needs to know about a type.
 *
 * @param name the database's name for it
 * @param indexable whether an index can hold it
 * @param loose whether values that compare equal can differ in stored form, as 'a' and 'A' can
 */
public record ColumnType(String name, int precision, int scale, boolean indexable, boolean loose) {}

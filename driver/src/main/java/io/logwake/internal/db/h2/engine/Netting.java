package io.logwake.internal.db.h2.engine;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.h2.engine.SessionLocal;
import org.h2.value.Value;
import org.jspecify.annotations.Nullable;

/**
 * The net effect of weighted row images. Images cancel by stored form and are then paired by key,
 * so the order in which triggers saw them does not matter. The result is in order of first touch.
 */
final class Netting implements AutoCloseable {
  /** A row that is added, or removed if its weight is negative. Ids are positive and rise. */
  @SuppressWarnings("ArrayRecordComponent") // Images are never compared, and H2's rows are arrays.
  record Image(long id, long weight, Value[] values) {}

  /**
   * A removal, an addition, or both for one key.
   *
   * @param order the first image that took part
   * @param before an image of the removed row, or 0
   * @param after an image of the added row, or 0
   */
  record Change(long order, long before, long after, long copies) {
    long weight() {
      return before == 0 ? copies : -copies;
    }

    /** An image of the row afterwards, or of the removed row. */
    long image() {
      return after == 0 ? before : after;
    }
  }

  /** Images of up to so many bytes in all are read once, and kept. */
  private static final int KEPT_BYTES = 1 << 20;

  /** Up to so many images are compared with each other, which is cheaper than their digests. */
  private static final int FEW = 4;

  private final Supplier<Stream<Image>> images;
  private final @Nullable List<Image> kept;
  private final @Nullable NumberSorter netted;

  /** {@code key} pairs the changes; without one, none are paired. */
  Netting(
      SessionLocal session,
      StoredForm form,
      Supplier<Stream<Image>> images,
      @Nullable List<Integer> key) {
    List<Image> all = readIfSmall(images.get());
    this.kept = all;
    this.images = all == null ? images : all::stream;
    boolean nothingCancels =
        this.images.get().allMatch(image -> image.weight() > 0)
            || (key != null && this.images.get().allMatch(image -> image.weight() < 0));
    netted = nothingCancels ? null : new NumberSorter(session, 4);
    if (netted != null) {
      try (NumberSorter byRow = new NumberSorter(session, 6)) {
        this.images
            .get()
            .forEach(
                image ->
                    byRow.add(
                        all != null && all.size() <= FEW
                            ? sortKeyAmong(all, image, key, form)
                            : sortKey(image, key, form)));
        Groups groups = new Groups(netted, key != null);
        byRow.sorted().forEach(groups::add);
        groups.endKey();
      }
    }
  }

  private static @Nullable List<Image> readIfSmall(Stream<Image> images) {
    List<Image> all = new ArrayList<>();
    long[] bytes = {0};
    boolean small =
        images.allMatch(
            image -> {
              all.add(image);
              for (Value value : image.values()) {
                bytes[0] += value.getMemory() + Long.BYTES;
              }
              return (bytes[0] += Long.SIZE) <= KEPT_BYTES;
            });
    return small ? all : null;
  }

  /** An image's values, which {@code stored} reads again unless they were kept. */
  Value[] values(long id, LongFunction<Value[]> stored) {
    return kept == null
        ? stored.apply(id)
        : kept.get(
                Collections.binarySearch(
                    kept,
                    new Image(id, 0, Value.EMPTY_VALUES),
                    Comparator.comparingLong(Image::id)))
            .values();
  }

  /** Stands for a row, and for its key, by the id of the first image that has the same. */
  private static long[] sortKeyAmong(
      List<Image> all, Image image, @Nullable List<Integer> key, StoredForm form) {
    long row = image.id();
    long identity = image.id();
    for (Image earlier : all) {
      if (earlier.id() < row && form.same(earlier.values(), image.values())) {
        row = earlier.id();
      }
      if (key != null
          && earlier.id() < identity
          && form.same(Rows.pick(earlier.values(), key), Rows.pick(image.values(), key))) {
        identity = earlier.id();
      }
    }
    return new long[] {key == null ? row : identity, 0, row, 0, image.id(), image.weight()};
  }

  private static long[] sortKey(Image image, @Nullable List<Integer> key, StoredForm form) {
    ByteBuffer row = ByteBuffer.wrap(form.of(image.values()));
    ByteBuffer identity =
        key == null ? row : ByteBuffer.wrap(form.of(Rows.pick(image.values(), key)));
    return new long[] {
      identity.getLong(0),
      identity.getLong(8),
      row.getLong(0),
      row.getLong(8),
      image.id(),
      image.weight()
    };
  }

  Stream<Change> changes() {
    if (netted == null) {
      return images
          .get()
          .map(
              i ->
                  i.weight() > 0
                      ? new Change(i.id(), 0, i.id(), i.weight())
                      : new Change(i.id(), i.id(), 0, -i.weight()));
    }
    return netted.sorted().map(row -> new Change(row[0], row[1], row[2], row[3]));
  }

  @Override
  public void close() {
    if (netted != null) {
      netted.close();
    }
  }

  /** Adds up images that arrive sorted by key, then row, then id. */
  private static final class Groups {
    private final NumberSorter output;
    private final boolean keyed;
    private final List<Change> ofKey = new ArrayList<>();
    private long @Nullable [] previous;
    private long first = Long.MAX_VALUE;
    private long firstRemoved;
    private long lastAdded;
    private long weight;

    Groups(NumberSorter output, boolean keyed) {
      this.output = output;
      this.keyed = keyed;
    }

    void add(long[] image) {
      if (previous != null && !Arrays.equals(previous, 0, 2, image, 0, 2)) {
        endKey();
      } else if (previous != null && !Arrays.equals(previous, 2, 4, image, 2, 4)) {
        endRow();
      }
      previous = image;
      long id = image[4];
      first = Math.min(first, id);
      if (image[5] > 0) {
        lastAdded = id;
      } else if (firstRemoved == 0) {
        firstRemoved = id;
      }
      weight += image[5];
    }

    private void endRow() {
      if (weight != 0) {
        ofKey.add(
            new Change(
                0, weight < 0 ? firstRemoved : 0, weight > 0 ? lastAdded : 0, Math.abs(weight)));
      }
      firstRemoved = 0;
      lastAdded = 0;
      weight = 0;
    }

    void endKey() {
      endRow();
      if (keyed && ofKey.size() == 2 && ofKey.get(0).weight() * ofKey.get(1).weight() == -1) {
        Change a = ofKey.get(0);
        Change b = ofKey.get(1);
        output.add(first, a.before() + b.before(), a.after() + b.after(), 1);
      } else {
        ofKey.forEach(
            change -> output.add(first, change.before(), change.after(), change.copies()));
      }
      ofKey.clear();
      first = Long.MAX_VALUE;
    }
  }
}

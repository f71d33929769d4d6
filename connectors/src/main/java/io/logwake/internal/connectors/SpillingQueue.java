package io.logwake.internal.connectors;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A queue that is filled and then emptied. What outgrows a chunk waits in a temporary file. */
public final class SpillingQueue<T extends Serializable> implements Closeable {
  private static final int ITEMS = 5_000;
  private static final int BYTES = 2 << 20;

  /** Takes a run of items. */
  public interface Taker<T> {
    void take(List<T> chunk) throws SQLException, IOException;
  }

  private ArrayList<T> recent = new ArrayList<>();
  private long bytes;
  private long size;
  private int chunks;
  private @Nullable FileChannel file;

  public void add(T item, int itemBytes) throws IOException {
    if (recent.size() >= ITEMS || bytes >= BYTES) {
      shelve();
    }
    recent.add(item);
    bytes += itemBytes;
    size++;
  }

  public long size() {
    return size;
  }

  /** Frees the memory that it holds. The file has no name, so nothing outlasts the process. */
  public void shelve() throws IOException {
    if (recent.isEmpty()) {
      return;
    }
    if (file == null) {
      file = temporaryFile();
    }
    ObjectOutputStream out =
        new ObjectOutputStream(new BufferedOutputStream(Channels.newOutputStream(file), 1 << 16));
    out.writeObject(recent);
    out.flush();
    chunks++;
    recent = new ArrayList<>();
    bytes = 0;
  }

  /** A file that only this user can read, and that ends with its channel or the process. */
  public static FileChannel temporaryFile() throws IOException {
    return FileChannel.open(
        Files.createTempFile("logwake", ".spill"),
        StandardOpenOption.READ,
        StandardOpenOption.WRITE,
        StandardOpenOption.DELETE_ON_CLOSE);
  }

  /** Hands out all items in order, and is then empty. The taker must not add to it. */
  @SuppressWarnings("unchecked")
  public void drain(Taker<T> taker) throws SQLException, IOException {
    try {
      if (file != null) {
        InputStream in =
            new BufferedInputStream(Channels.newInputStream(file.position(0)), 1 << 16);
        for (int i = 0; i < chunks; i++) {
          taker.take((List<T>) new ObjectInputStream(in).readObject());
        }
      }
      if (!recent.isEmpty()) {
        taker.take(recent);
      }
    } catch (ClassNotFoundException e) {
      throw new IOException(e);
    } finally {
      close();
    }
  }

  /** Empties it. It can be filled again. */
  @Override
  public void close() throws IOException {
    FileChannel open = file;
    file = null;
    recent = new ArrayList<>();
    bytes = 0;
    size = 0;
    chunks = 0;
    if (open != null) {
      open.close();
    }
  }
}

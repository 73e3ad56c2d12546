package java.lang;

import java.io.FileOutputStream;
import java.io.IOException;
import jdk.internal.misc.Unsafe;
import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.Hidden;

/**
 * What rewritten code calls, and the log that this writes for experiments/record/agent_log.cpp.
 * It is patched into java.base, so that every class loader sees it.
 *
 * <p>Under Epsilon nothing moves or dies, so an object's address is its name. The hooks allocate
 * nothing, and call no rewritten code except to write the file.
 */
public final class HeapLog {
  // The kinds of record, as in agent_log.hpp.
  private static final int CREATE = 1, STORE = 2, LOAD = 3, STORE_ELEMENT = 4, LOAD_ELEMENT = 5;
  private static final int STORE_STATIC = 6, LOAD_STATIC = 7, STORE_AT = 8, LOAD_AT = 9;
  private static final int CLONE = 10, COPY = 11, COPY_RANGE = 12, TIME = 13;
  private static final int MUTE = 14, UNMUTE = 15, FIELD_AT = 16, UNOBSERVED = 17, END = 18;

  private static final int RECORD_SIZE = 16, RECORDS_PER_TIME = 1024;
  private static final int STRIPES = 64, RECENT_LOADS = 256;

  private static final Unsafe UNSAFE = Unsafe.getUnsafe();
  private static final long BYTES = UNSAFE.arrayBaseOffset(byte[].class);
  private static final long ELEMENTS = UNSAFE.arrayBaseOffset(Object[].class);
  private static final long THREAD_ID = UNSAFE.objectFieldOffset(Thread.class, "tid");
  private static final long LOCK = UNSAFE.objectFieldOffset(HeapLog.class, "writer");
  private static final Class<?> VIRTUAL =
      Class.forName(Object.class.getModule(), "java.lang.VirtualThread");

  /** Null unless recording, so that the dump has none of the log's own objects in reach. */
  private static volatile HeapLog current;

  private final FileOutputStream file;
  private final byte[] buffer = new byte[1 << 20];
  private final long start = System.nanoTime();
  /** Arrays of references, typed as Object, or the JIT would not read them as numbers. */
  private final Object scratch = new Object[1];
  private final Object[] recentLoads = new Object[STRIPES];
  /** The id of the thread that holds the lock, which guards the rest. */
  private volatile long writer;
  private int used, untilTime;
  private boolean isClosed;

  private HeapLog(String path) throws IOException {
    file = new FileOutputStream(path);
    for (int i = 0; i < STRIPES; i++) recentLoads[i] = new Object[RECENT_LOADS + 1];
  }

  // For the agent.

  /** All that was allocated before this is the agent's, unless the program uses it. */
  public static void start(String path, Runnable atExit) throws IOException {
    Shutdown.add(9, false, atExit); // The last slot, after the program's own hooks.
    HeapLog log = new HeapLog(path);
    log.append(UNMUTE, new Object(), 0, null);
    current = log;
  }

  /** What this thread does until unmute, from the allocation of `first` on, is the agent's. */
  public static void mute(Object first) { add(MUTE, first, 0, null); }
  public static void unmute() { add(UNMUTE, new Object(), 0, null); }
  public static void unobserved() { add(UNOBSERVED, null, 0, null); }

  /** Tells where a field lies, so that accesses through Unsafe can be understood. */
  public static void locate(Class<?> owner, String name, int field) {
    HeapLog log = current;
    if (log == null) return;
    log.append(FIELD_AT, owner, field, null, (int) UNSAFE.objectFieldOffset(owner, name), 0);
  }

  /** The converter takes a log without this last record for a failure. */
  public static void end(boolean isCutShort) {
    add(END, new Object(), isCutShort ? 1 : 0, null);
    current = null;
  }

  // For rewritten code. A store is logged before it happens and a load after, so that no load
  // comes before the store that it saw.

  public static void created(Object object) { add(CREATE, object, 0, null); }
  public static void cloned(Object from, Object copy) { add(CLONE, copy, 0, from); }

  public static void store(Object holder, Object value, int field) {
    add(STORE, holder, field, value);
  }
  public static void load(Object holder, Object value, int field) {
    addLoad(LOAD, holder, field, value);
  }
  public static void storeStatic(Object value, Object owner, int field) {
    add(STORE_STATIC, owner, field, value);
  }
  public static void loadStatic(Object value, Object owner, int field) {
    addLoad(LOAD_STATIC, owner, field, value);
  }
  public static Object storeElement(Object value, Object array, int index) {
    add(STORE_ELEMENT, array, index, value);
    return value;
  }
  public static void loadElement(Object array, int index, Object value) {
    addLoad(LOAD_ELEMENT, array, index, value);
  }

  // These stand in for the calls that they make. `unsafe` was the receiver of the call.

  @Hidden
  public static void arraycopy(Object from, int fromIndex, Object to, int toIndex, int count) {
    System.arraycopy(from, fromIndex, to, toIndex, count);
    HeapLog log = current;
    if (log == null || count == 0 || !(to instanceof Object[])) return;
    log.append(COPY, to, toIndex, from, count, fromIndex);
  }

  public static Object get(Object unsafe, Object holder, long offset) {
    Object value = UNSAFE.getReferenceVolatile(holder, offset);
    loadAt(holder, offset, value);
    return value;
  }

  public static void put(Object unsafe, Object holder, long offset, Object value) {
    storeAt(holder, offset, value);
    UNSAFE.putReferenceVolatile(holder, offset, value);
  }

  public static Object getAndSet(Object unsafe, Object holder, long offset, Object value) {
    Object old = UNSAFE.getAndSetReference(holder, offset, value);
    loadAt(holder, offset, old);
    storeAt(holder, offset, value);
    return old;
  }

  public static Object compareAndExchange(
      Object unsafe, Object holder, long offset, Object expected, Object value) {
    Object old = UNSAFE.compareAndExchangeReference(holder, offset, expected, value);
    if (old == expected) {
      storeAt(holder, offset, value);
    } else {
      loadAt(holder, offset, old);
    }
    return old;
  }

  public static boolean compareAndSet(
      Object unsafe, Object holder, long offset, Object expected, Object value) {
    return compareAndExchange(unsafe, holder, offset, expected, value) == expected;
  }

  private static void storeAt(Object holder, long offset, Object value) {
    boolean isArray = holder instanceof Object[];
    add(isArray ? STORE_ELEMENT : STORE_AT, holder, where(isArray, offset), value);
  }

  private static void loadAt(Object holder, long offset, Object value) {
    boolean isArray = holder instanceof Object[];
    addLoad(isArray ? LOAD_ELEMENT : LOAD_AT, holder, where(isArray, offset), value);
  }

  private static int where(boolean isArray, long offset) {
    return (int) (isArray ? (offset - ELEMENTS) / Long.BYTES : offset);
  }

  // The log.

  @DontInline
  private static void add(int kind, Object holder, int where, Object value) {
    HeapLog log = current;
    if (log != null) log.append(kind, holder, where, value);
  }

  /**
   * Most loads give what the thread loaded a moment ago. Those are left out, and the replay holds
   * the object as a root meanwhile. Threads that share a stripe may race, which costs only roots.
   */
  @DontInline
  private static void addLoad(int kind, Object holder, int where, Object value) {
    HeapLog log = current;
    if (log == null || value == null) return;
    Object recent = log.recentLoads[(int) threadId() & (STRIPES - 1)];
    int hash = (address(recent, value) >>> 1) & (RECENT_LOADS - 1);
    long place = ELEMENTS + Long.BYTES * (hash + 1L); // Element 0 is the scratch of address().
    if (UNSAFE.getReference(recent, place) == value) return;
    UNSAFE.putReference(recent, place, value);
    log.append(kind, holder, where, value);
  }

  private static long threadId() { return UNSAFE.getLong(Thread.currentThread(), THREAD_ID); }

  /** In words, and without the high bits, which a heap of up to 32 GiB does not need. */
  private static int address(Object scratch, Object object) {
    UNSAFE.putReference(scratch, ELEMENTS, object);
    return (int) (UNSAFE.getLong(scratch, ELEMENTS) >>> 3);
  }

  private void append(int kind, Object holder, int where, Object value) {
    append(kind, holder, where, value, 0, 0);
  }

  /** A COPY has a second record for the last two numbers. In a FIELD_AT, `count` is the offset. */
  private void append(int kind, Object holder, int where, Object value, int count, int from) {
    long thread = threadId();
    // A thread that is still being made has no id. One that has the lock is writing the file.
    if (thread == 0 || writer == thread) return;
    // A monitor or a yield could unmount a virtual thread, and that runs rewritten code.
    while (!UNSAFE.compareAndSetLong(this, LOCK, 0, thread)) {
      if (Thread.currentThread().getClass() != VIRTUAL) Thread.yield();
    }
    try {
      if (isClosed) return;
      if (used > buffer.length - 3 * RECORD_SIZE) flush();
      int at = used;
      if (--untilTime < 0 || kind == END) {
        untilTime = RECORDS_PER_TIME;
        long microseconds = (System.nanoTime() - start) / 1000;
        at = put(at, TIME, thread, 0, (int) (microseconds >>> 32), (int) microseconds);
      }
      int last = kind == FIELD_AT ? count : address(scratch, value);
      at = put(at, kind, thread, address(scratch, holder), where, last);
      if (kind == COPY) at = put(at, COPY_RANGE, thread, 0, from, count);
      used = at; // Only now, since any call above may overflow the stack.
      if (kind == END) flush();
      isClosed |= kind == END;
    } finally {
      writer = 0;
    }
  }

  private int put(int at, int kind, long thread, int holder, int where, int value) {
    UNSAFE.putInt(buffer, BYTES + at, (int) thread << 8 | kind);
    UNSAFE.putInt(buffer, BYTES + at + 4, holder);
    UNSAFE.putInt(buffer, BYTES + at + 8, where);
    UNSAFE.putInt(buffer, BYTES + at + 12, value);
    return at + RECORD_SIZE;
  }

  private void flush() {
    try {
      file.write(buffer, 0, used);
    } catch (IOException fullDisk) {
      isClosed = true;
    }
    used = 0;
  }
}

import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;

/** What the tests record. Its first argument says how it behaves. */
public final class Sample {
  static final int COUNT = 10_000, THREADS = 3, PAYLOAD = 100 - 12;
  static final List<Object> KEPT = new ArrayList<>();

  /** 16 bytes, and 104 more in its array. */
  static final class Item implements Cloneable {
    byte[] payload = new byte[PAYLOAD];

    Item copy() throws CloneNotSupportedException { return (Item) super.clone(); }
  }

  /** Its constructor stores the outer object before it calls super(). */
  final class Inner {
    Sample outer() { return Sample.this; }
  }

  private final Item item = new Item();

  private Sample() {}

  /** Keeps COUNT payloads in each of six ways, and drops as many in a seventh. */
  static void keepItems() throws Exception {
    ConcurrentLinkedQueue<Item> queue = new ConcurrentLinkedQueue<>();
    Thread[] threads = new Thread[THREADS];
    for (int i = 0; i < THREADS; i++) {
      int count = i == 0 ? COUNT / 2 : COUNT / 4;
      threads[i] = new Thread(() -> { for (int n = 0; n < count; n++) queue.add(new Item()); });
      threads[i].start();
    }
    for (int i = 0; i < COUNT; i++) {
      Item captured = new Item();
      AtomicReference<Item> atomic = new AtomicReference<>();
      atomic.compareAndSet(null, new Item());
      KEPT.add(atomic);
      KEPT.add((Supplier<Item>) () -> captured);
      KEPT.add(new Item().copy());
      KEPT.add(new Sample().new Inner());
      KEPT.add(Arrays.copyOf(new Item[] {new Item()}, 1));
      KEPT.add(new WeakReference<>(new Item()));
    }
    for (Thread thread : threads) thread.join();
    while (!queue.isEmpty()) KEPT.add(queue.poll());
  }

  public static void main(String[] arguments) throws Exception {
    switch (arguments[0]) {
      case "keep" -> {
        System.out.print(new String(System.in.readAllBytes()) + arguments[1]);
        keepItems();
        System.exit(7);
      }
      case "throw" -> throw new IllegalStateException("on purpose");
      case "halt" -> Runtime.getRuntime().halt(0);
      case "terminate" -> {
        ProcessHandle.current().parent().orElseThrow().destroy();
        Thread.currentThread().join();
      }
      case "fill" -> {
        Runtime runtime = Runtime.getRuntime();
        long used = runtime.totalMemory() - runtime.freeMemory();
        KEPT.add(new byte[(int) (runtime.maxMemory() / 100 * 76 - used)]);
        for (Thread thread : Thread.getAllStackTraces().keySet()) {
          if (thread.getName().equals("gclab")) thread.join();
        }
      }
      default -> {
        keepItems();
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
            .dumpHeap(arguments[0], true);
      }
    }
  }
}

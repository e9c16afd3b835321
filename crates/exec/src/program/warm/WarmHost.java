import java.io.*;
import java.lang.reflect.*;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.*;
import java.util.jar.JarFile;

/**
 * Runs a program many times in one JVM, each time with a new class loader and new streams.
 *
 * <p>Its arguments are those of {@code java}: {@code -cp FOLDER CLASS} or {@code -jar FILE}. Whenever
 * a run could differ from one in a new JVM, it halts, and the supervisor starts the program cold.
 *
 * <p>One difference remains: identity hash codes, which are the same in each cold run, vary here
 * from run to run.
 */
public final class WarmHost {
    private static final int SUPERVISOR = 3;
    private static final int REQUEST_HEAD = 16;
    private static final int MAX_REQUEST = 4096;
    /** Files that runs leave open are closed by the collector, long before the limit of 1,024. */
    private static final int MAX_DESCRIPTOR = 128;
    /** How long threads get to unwind after {@code System.exit}. */
    private static final long UNWIND_MILLIS = 500;
    private static final long JOIN_MILLIS = 10;
    private static final FileDescriptor[] STREAMS = {FileDescriptor.in, FileDescriptor.out, FileDescriptor.err};

    private static final Field NUMBER = field("fd");
    private static final Field CLOSED = field("closed");
    private static final Field PARENT = field("parent");
    private static final Field OTHER_PARENTS = field("otherParents");
    private static final Method CLOSE = method(FileDescriptor.class, "close");
    private static final Method UNREGISTER_CLEANUP = method(FileDescriptor.class, "unregisterCleanup");
    private static final Method NEW_PRINT_STREAM = method(System.class, "newPrintStream");

    private static final Properties PROPERTIES = (Properties) System.getProperties().clone();
    private static final Locale LOCALE = Locale.getDefault();
    private static final ThreadGroup ALL_THREADS = Thread.currentThread().getThreadGroup().getParent();
    private static final ThreadGroup RUN_THREADS = new ThreadGroup(ALL_THREADS, "main") {
        @Override
        public void uncaughtException(Thread thread, Throwable error) {
            if (error instanceof VirtualMachineError) {
                giveUp();
            } else if (exitStatus == null) {
                super.uncaughtException(thread, error);
            }
        }
    };

    private static volatile Integer exitStatus;
    private static volatile String filesAtExit;
    private static volatile boolean mainFailed;

    private WarmHost() {}

    public static void main(String[] args) {
        try {
            serve(new ClassFiles(args));
        } catch (Throwable error) {
            giveUp();
        }
        giveUp();
    }

    private static void serve(ClassFiles classes) throws Exception {
        PROPERTIES.setProperty("java.class.path", classes.path);
        classes.mainMethod();
        FileDescriptor socket = new FileDescriptor();
        NUMBER.setInt(socket, SUPERVISOR);
        InputStream requests = new FileInputStream(socket);
        OutputStream replies = new FileOutputStream(socket);
        int ownThreads = ALL_THREADS.activeCount();
        replies.write('=');
        byte[] request = new byte[MAX_REQUEST];
        for (int length; (length = requests.read(request)) >= REQUEST_HEAD; ) {
            String text = new String(request, REQUEST_HEAD, length - REQUEST_HEAD, StandardCharsets.UTF_8);
            String[] words = text.split("\0", -1);
            int status = run(classes.mainMethod(), Arrays.copyOf(words, words.length - 1));
            if (ALL_THREADS.activeCount() > ownThreads) {
                return;
            }
            replies.write(ByteBuffer.allocate(4).order(ByteOrder.nativeOrder()).putInt(status & 0xFF).array());
        }
    }

    private static int run(Method main, String[] args) throws Exception {
        exitStatus = null;
        mainFailed = false;
        System.setProperties((Properties) PROPERTIES.clone());
        Locale.setDefault(LOCALE);
        Thread.setDefaultUncaughtExceptionHandler(null);
        openStreams();
        Thread thread = new Thread(RUN_THREADS, () -> callMain(main, args), "main");
        thread.setContextClassLoader(main.getDeclaringClass().getClassLoader());
        thread.start();
        awaitThreads();
        closeStreams();
        if (exitStatus == null) {
            return mainFailed ? 1 : 0;
        }
        // A `finally` block may have written to a file, which it could not after a real exit.
        if (!filesAtExit.equals(listing(new File(".")))) {
            giveUp();
        }
        return exitStatus;
    }

    private static void callMain(Method main, String[] args) {
        try {
            main.invoke(null, (Object) args);
        } catch (Throwable thrown) {
            mainFailed = true;
            Throwable error = thrown instanceof InvocationTargetException ? thrown.getCause() : thrown;
            Thread thread = Thread.currentThread();
            thread.getUncaughtExceptionHandler().uncaughtException(thread, error);
        }
    }

    /** Waits, as the JVM does, until only daemon threads are left. */
    private static void awaitThreads() throws InterruptedException {
        for (long unwinding = 0; unwinding < UNWIND_MILLIS; unwinding += exitStatus == null ? 0 : JOIN_MILLIS) {
            Thread[] threads = new Thread[RUN_THREADS.activeCount() + 1];
            int count = RUN_THREADS.enumerate(threads);
            int next = 0;
            while (next < count && threads[next].isDaemon()) {
                next++;
            }
            if (next < count) {
                threads[next].join(JOIN_MILLIS);
            } else if (count < threads.length) {
                return;
            }
        }
        giveUp();
    }

    /** Takes the place of {@code System.exit}. Nothing that is printed after it gets out. */
    public static synchronized void exit(int status) throws ReflectiveOperationException {
        if (exitStatus == null) {
            closeStreams();
            filesAtExit = listing(new File("."));
            exitStatus = status;
        }
        throw new Error("System.exit");
    }

    /** Each run gets descriptors of its own, so that closing them leaves 0, 1 and 2 for the next. */
    private static void openStreams() throws Exception {
        for (int number = 0; number < STREAMS.length; number++) {
            try (RandomAccessFile file = new RandomAccessFile("/proc/self/fd/" + number, "rw")) {
                FileDescriptor opened = file.getFD();
                UNREGISTER_CLEANUP.invoke(opened);
                NUMBER.setInt(STREAMS[number], NUMBER.getInt(opened));
                NUMBER.setInt(opened, -1);
            }
            CLOSED.setBoolean(STREAMS[number], false);
            PARENT.set(STREAMS[number], null);
            OTHER_PARENTS.set(STREAMS[number], null);
        }
        System.setIn(new BufferedInputStream(new FileInputStream(FileDescriptor.in)));
        System.setOut(printStream(FileDescriptor.out, "stdout.encoding"));
        System.setErr(printStream(FileDescriptor.err, "stderr.encoding"));
        if (NUMBER.getInt(FileDescriptor.err) > MAX_DESCRIPTOR) {
            System.gc();
        }
    }

    private static PrintStream printStream(FileDescriptor stream, String encoding) throws Exception {
        return (PrintStream) NEW_PRINT_STREAM.invoke(null, new FileOutputStream(stream), System.getProperty(encoding));
    }

    /** Flushes nothing, as the end of a JVM does not. */
    private static void closeStreams() throws ReflectiveOperationException {
        for (FileDescriptor stream : STREAMS) {
            CLOSE.invoke(stream);
        }
    }

    private static String listing(File file) {
        StringBuilder text = new StringBuilder(file.getName()).append('/').append(file.length());
        for (File entry : file.isDirectory() ? file.listFiles() : new File[0]) {
            text.append(listing(entry));
        }
        return text.toString();
    }

    private static void giveUp() {
        Runtime.getRuntime().halt(1);
    }

    private static Field field(String name) {
        return accessible(FileDescriptor.class.getDeclaredFields(), name);
    }

    private static Method method(Class<?> owner, String name) {
        return accessible(owner.getDeclaredMethods(), name);
    }

    private static <T extends AccessibleObject & Member> T accessible(T[] members, String name) {
        for (T member : members) {
            if (member.getName().equals(name)) {
                member.setAccessible(true);
                return member;
            }
        }
        throw new NoSuchElementException(name);
    }

    /** The program's classes, read and patched once. */
    private static final class ClassFiles {
        /** Names of what outlasts a run, or tells of the JVM's earlier runs or of this class loader. */
        private static final Set<String> UNSUPPORTED = new HashSet<>(Arrays.asList(
            "addShutdownHook", "deleteOnExit", "exec", "freeMemory", "totalMemory", "loadLibrary",
            "setAccessible", "trySetAccessible", "setSecurityManager", "setMaxPriority", "console",
            "getResource", "getResourceAsStream", "getSystemClassLoader", "java/lang/IO",
            "java/lang/ProcessBuilder", "java/lang/management/ManagementFactory", "java/util/ServiceLoader",
            "java/util/TimeZone", "java/util/logging/Logger", "sun/misc/Signal", "sun/misc/Unsafe"));
        private static final int UTF8 = 1, LONG = 5, DOUBLE = 6, CLASS = 7, METHOD = 10;
        /** The bytes after the tag in each kind of constant: see chapter 4.4 of the JVM's specification. */
        private static final int[] CONSTANT_SIZES = {0, 2, 0, 4, 4, 8, 8, 2, 2, 4, 4, 4, 4, 0, 0, 3, 2, 4, 4, 2, 2};
        private static final int POOL_COUNT = 8;

        final String path;
        private final JarFile jar;
        private final String mainClass;
        private final Map<String, byte[]> patched = new HashMap<>();

        ClassFiles(String[] args) throws IOException {
            path = args[1];
            jar = args[0].equals("-jar") ? new JarFile(path) : null;
            mainClass = jar == null ? args[2] : jar.getManifest().getMainAttributes().getValue("Main-Class");
            if (jar == null ? !args[0].equals("-cp") || path.contains(":")
                    : jar.getManifest().getMainAttributes().getValue("Class-Path") != null) {
                giveUp();
            }
        }

        /** From a new class loader, so that all static state is new. */
        Method mainMethod() throws ReflectiveOperationException {
            ClassLoader loader = new ClassLoader(ClassLoader.getSystemClassLoader()) {
                @Override
                protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
                    Class<?> loaded = findLoadedClass(name);
                    byte[] bytes = loaded != null ? null : read(name);
                    if (bytes != null) {
                        return defineClass(name, bytes, 0, bytes.length);
                    }
                    return loaded != null ? loaded : getParent().loadClass(name);
                }
            };
            Method main = loader.loadClass(mainClass).getMethod("main", String[].class);
            if (!Modifier.isStatic(main.getModifiers()) || main.getReturnType() != void.class) {
                giveUp();
            }
            main.setAccessible(true);
            return main;
        }

        /** Null for a class that is not the program's. */
        private synchronized byte[] read(String name) {
            if (!patched.containsKey(name)) {
                String file = name.replace('.', '/') + ".class";
                boolean exists = jar == null ? new File(path, file).isFile() : jar.getEntry(file) != null;
                try (InputStream source = !exists ? null
                        : jar == null ? new FileInputStream(new File(path, file)) : jar.getInputStream(jar.getEntry(file))) {
                    patched.put(name, source == null ? null : patch(source.readAllBytes()));
                } catch (IOException | RuntimeException error) {
                    giveUp();
                }
            }
            return patched.get(name);
        }

        /** Points the references to {@code System.exit} at {@link WarmHost#exit}. */
        private static byte[] patch(byte[] bytes) throws IOException {
            ByteBuffer file = ByteBuffer.wrap(bytes);
            int count = file.getChar(POOL_COUNT);
            int[] starts = new int[count];
            String[] texts = new String[count];
            int end = POOL_COUNT + 2;
            for (int index = 1; index < count; index++) {
                int tag = bytes[end];
                starts[index] = end;
                end += 1 + CONSTANT_SIZES[tag];
                if (tag == UTF8) {
                    texts[index] = new String(bytes, end, file.getChar(end - 2), StandardCharsets.ISO_8859_1);
                    end += texts[index].length();
                    if (UNSUPPORTED.contains(texts[index])) {
                        giveUp();
                    }
                }
                index += tag == LONG || tag == DOUBLE ? 1 : 0;
            }
            for (int start : starts) {
                // A method's constant has its class and its name-and-type, each of which starts with a name.
                if (bytes[start] == METHOD
                        && texts[file.getChar(starts[file.getChar(start + 1)] + 1)].equals("java/lang/System")
                        && texts[file.getChar(starts[file.getChar(start + 3)] + 1)].equals("exit")) {
                    file.putChar(start + 1, (char) (count + 1));
                }
            }
            file.putChar(POOL_COUNT, (char) (count + 2));
            ByteArrayOutputStream result = new ByteArrayOutputStream();
            DataOutputStream out = new DataOutputStream(result);
            out.write(bytes, 0, end);
            out.write(UTF8);
            out.writeUTF(WarmHost.class.getName());
            out.write(CLASS);
            out.writeChar(count);
            out.write(bytes, end, bytes.length - end);
            return result.toByteArray();
        }
    }
}

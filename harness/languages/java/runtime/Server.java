package harness;

import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;

/** Standard input is a socket: a byte from the worker starts a job, and a byte back says that the JVM is ready. */
final class Server {
    interface Job {
        void run() throws Exception;
    }

    static void serve(Job job) throws Exception {
        FileInputStream requests = new FileInputStream(FileDescriptor.in);
        FileOutputStream replies = new FileOutputStream(FileDescriptor.in);
        for (replies.write('.'); requests.read() >= 0; replies.write('.')) {
            job.run();
            System.out.flush();
            System.err.flush();
        }
        Runtime.getRuntime().halt(0);
    }
}

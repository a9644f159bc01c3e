package harness;

import java.io.File;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;

/** Compiles Main.java in the working folder at each request. */
final class Compiler {
    public static void main(String[] arguments) throws Exception {
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        StandardJavaFileManager files = compiler.getStandardFileManager(null, Locale.ROOT, StandardCharsets.UTF_8);
        files.setLocation(StandardLocation.CLASS_PATH, List.of(new File(System.getProperty("java.class.path"))));
        files.setLocation(StandardLocation.SOURCE_PATH, List.of());
        List<String> options = List.of("-proc:none", "-nowarn", "-Xlint:none", "-XDstringConcat=inline", "-g");
        Server.serve(() -> {
            if (compiler.getTask(null, files, null, options, null, files.getJavaFileObjects("Main.java")).call()) {
                System.out.print("compiled");
            }
        });
    }
}

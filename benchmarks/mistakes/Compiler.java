import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import javax.tools.ToolProvider;

/** Runs javac or kotlinc once for each line of arguments, and ends each answer with a NUL. */
class Compiler {
    public static void main(String[] name) throws Exception {
        var input = new BufferedReader(new InputStreamReader(System.in));
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            String[] arguments = line.split("\t");
            if (name[0].equals("javac")) {
                ToolProvider.getSystemJavaCompiler().run(null, System.out, System.out, arguments);
            } else {
                var compiler = Class.forName("org.jetbrains.kotlin.cli.jvm.K2JVMCompiler");
                compiler.getMethod("exec", PrintStream.class, String[].class)
                    .invoke(compiler.getConstructor().newInstance(), System.out, arguments);
            }
            System.out.println("\0");
        }
        System.exit(0);
    }
}

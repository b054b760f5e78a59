import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassFile.ClassHierarchyResolverOption;
import java.lang.classfile.ClassFile.ConstantPoolSharingOption;
import java.lang.classfile.ClassFileVersion;
import java.lang.classfile.ClassHierarchyResolver;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeTransform;

/**
 * Rewrites a jar of Java 5 classes, in place, as the same code in Java 8's format with stack maps.
 * The AOT cache takes no older class, nor any class or lambda that depends on one. With picocli
 * left as it is, each command takes about 0.1 s longer to start, which is over a tenth.
 */
void main(String[] arguments) throws IOException {
  try (FileSystem jar = FileSystems.newFileSystem(Path.of(arguments[0]));
      Stream<Path> entries = Files.walk(jar.getPath("/"));
      var loader = new URLClassLoader(new URL[] {Path.of(arguments[0]).toUri().toURL()})) {
    ClassFile format =
        ClassFile.of(
            ConstantPoolSharingOption.NEW_POOL,
            ClassHierarchyResolverOption.of(ClassHierarchyResolver.ofResourceParsing(loader)));
    ClassTransform restamp =
        ClassTransform.transformingMethodBodies(CodeTransform.ACCEPT_ALL)
            .andThen(
                (builder, part) ->
                    builder.with(
                        part instanceof ClassFileVersion
                            ? ClassFileVersion.of(ClassFile.JAVA_8_VERSION, 0)
                            : part));
    for (Path entry : entries.filter(path -> path.toString().endsWith(".class")).toList()) {
      var model = format.parse(entry);
      if (model.majorVersion() < ClassFile.JAVA_6_VERSION) {
        FileTime time = Files.getLastModifiedTime(entry);
        Files.write(entry, format.transformClass(model, restamp));
        Files.setLastModifiedTime(entry, time);
      }
    }
  }
}

"""The frameworks of the JVM. They read only outlines, so Kotlin uses them too."""

/* Builds a file of the repository into the binary, as a NUL-terminated string. */
#ifndef SHIP_TEXT_EMBED_H
#define SHIP_TEXT_EMBED_H

#define EMBED(symbol, path)                                                                        \
    __asm__(".pushsection .rodata\n"                                                               \
            ".local " #symbol "\n" #symbol ":\n"                                                   \
            ".incbin \"" path "\"\n"                                                               \
            ".byte 0\n"                                                                            \
            ".popsection");                                                                        \
    extern const char(symbol)[] __attribute__((visibility("hidden")))

#endif

#include "log/scan.h"
#include "log/line.h"

#define ESCAPE '\033'
#define BINARY_BYTES_MAX 2
#define BYTES(byte) (UINT64_C(0x0101010101010101) * (byte))

/* Returns the end of a timestamp such as "2026-01-02T03:04:05.678Z ", or `at` if there is none. */
static const char *skip_timestamp(const char *at, const char *end) {
    const char *zone;

    if (end - at < 20 || at[10] != 'T' || at[4] != '-' || at[13] != ':' || !ascii_digit(at[0]))
        return at;
    zone = at[19] == '.' ? skip(at + 20, end, ascii_digit) : at + 19;
    if (zone == end || *zone != 'Z')
        return at;
    /* GitLab counts in microseconds, and goes on with a stream's number and kind, as in "01O ". */
    if (zone == at + 26 && end - zone >= 6 && zone[2] == '0' && (zone[4] == 'O' || zone[4] == 'E'))
        return zone + 6;
    return zone + 1 < end && zone[1] == ' ' ? zone + 2 : zone + 1;
}

/* Jenkins puts its timestamp in brackets. */
static const char *skip_bracketed_timestamp(const char *at, const char *end) {
    const char *after = starts(at, end, "[") ? skip_timestamp(at + 1, end) : at;

    if (after <= at + 1 || !starts(after, end, "]"))
        return at;
    return starts(after, end, "] ") ? after + 2 : after + 1;
}

/* `gh run view --log` puts "job<TAB>step<TAB>" before the timestamp. */
static const char *skip_stamps(const char *at, const char *end) {
    for (;;) {
        const char *after = skip_timestamp(skip_bracketed_timestamp(at, end), end);
        const char *tab = after == at ? memchr(at, '\t', end - at) : NULL;

        if (tab && tab > at && (tab = memchr(tab + 1, '\t', end - tab - 1)) != NULL &&
            skip_timestamp(tab + 1, end) != tab + 1)
            after = tab + 1;
        if (after == at)
            return at;
        at = after;
    }
}

bool line_is_stamped(const char *raw, size_t length) {
    return skip_stamps(raw, raw + length) != raw;
}

static const char *skip_control_sequence(const char *at, const char *end) {
    while (at < end && *at >= ' ' && *at < '@')
        at++;
    return at < end && *at >= '@' ? at + 1 : at;
}

/* `at` is just after the escape character. */
static const char *skip_escape(const char *at, const char *end) {
    if (at == end)
        return at;
    if (*at == '[')
        return skip_control_sequence(at + 1, end);
    if (*at == '(')
        return at + 1 < end ? at + 2 : end;
    /* Titles, links and Buildkite's timestamps. */
    if (*at == ']' || *at == '_')
        while (at < end && *at != '\a' && *at != ESCAPE)
            at++;
    return at < end && *at == '\\' ? at + 1 : at;
}

/* Follows a sequence such as "[1;31m". Palettes and true colours count as not red. */
static bool pen_after(const char *at, const char *end, bool red) {
    if (end - at < 2 || *at != '[' || end[-1] != 'm')
        return red;
    while (++at < end) {
        int code = 0;

        for (; ascii_digit(*at); at++)
            code = (code * 10 + *at - '0') % 1000;
        if (code == 38 || code == 48)
            return red && code == 48;
        if (code == 31 || code == 91 || code == 41)
            red = true;
        else if (code == 0 || code / 10 == 3 || code / 10 == 9 || code == 49)
            red = false;
    }
    return red;
}

bool line_is_red(const char *raw, size_t length, bool *pen_is_red) {
    const char *end = raw + length;
    bool red = false;

    for (const char *at = skip_timestamp(raw, end); at < end;) {
        const char *escape = memchr(at, ESCAPE, end - at);

        red |= *pen_is_red && escape != at;
        if (!escape)
            break;
        at = skip_escape(escape + 1, end);
        *pen_is_red = pen_after(escape + 1, at, *pen_is_red);
    }
    return red;
}

/* The length of the UTF-8 character at `at`, or 0 if it is invalid. */
static int character_length(const char *at, const char *end) {
    unsigned char first = *at;
    int length = 2 + (first >= 0xE0) + (first >= 0xF0);
    unsigned char second;

    if (first < 0xC2 || first > 0xF4 || end - at < length)
        return 0;
    for (int i = 1; i < length; i++)
        if (!is_continuation(at[i]))
            return 0;
    second = at[1];
    if ((first == 0xE0 && second < 0xA0) || (first == 0xED && second > 0x9F) ||
        (first == 0xF0 && second < 0x90) || (first == 0xF4 && second > 0x8F))
        return 0;
    return length;
}

/* C1 controls and the byte order mark. */
static bool is_invisible(const char *at, const char *end) {
    return (*at == '\xC2' && (unsigned char)at[1] < 0xA0) || starts(at, end, "\xEF\xBB\xBF");
}

/* True if all eight bytes are printable ASCII and none is a bracket that could start a colour. */
static bool is_plain(const char *at) {
    uint64_t bytes;

    memcpy(&bytes, at, sizeof bytes);
    return !(
        (bytes | (bytes + BYTES(1)) | (bytes - BYTES(' ')) | ((bytes ^ BYTES('[')) - BYTES(1))) &
        BYTES(0x80));
}

/* Copies or drops one character or escape sequence, and returns what follows it. */
static const char *copy_character(const char *at, const char *end, const char *clean, char **out) {
    int length;

    /* Some downloads spell the escape character as ^[. */
    if (*at == '[' && *out - clean >= 2 && (*out)[-1] == '[' && (*out)[-2] == '^') {
        *out -= 2;
        return skip_control_sequence(at + 1, end);
    }
    if (*at == ESCAPE)
        return skip_escape(at + 1, end);
    if (!(*at & 0x80)) {
        if ((*at >= ' ' && *at != 0x7F) || *at == '\t')
            *(*out)++ = *at;
        return at + 1;
    }
    length = character_length(at, end);
    if (length == 0) {
        *(*out)++ = '?';
        return at + 1;
    }
    if (!is_invisible(at, end))
        for (int i = 0; i < length; i++)
            *(*out)++ = at[i];
    return at + length;
}

/* Controls that neither a terminal nor UTF-16 text would hold. */
static bool is_binary(char c) {
    return (c > 0 && c < '\a') || (c > 0x0F && c < ESCAPE) || (c > ESCAPE && c < ' ');
}

/* Binary data is slow to clean and says nothing, but a message may follow it on the same line. */
static const char *trailing_text(const char *at, const char *end) {
    while (end > at && !is_binary(end[-1]))
        end--;
    return end;
}

size_t line_clean(const char *raw, size_t length, char *clean) {
    const char *end = raw + length;
    const char *at = skip_timestamp(raw, end);
    char *out = clean;
    int binary_bytes = 0;

    while (at < end) {
        const char *stop = end - at >= 8 ? at + 8 : end;

        if (stop - at == 8 && is_plain(at)) {
            memcpy(out, at, 8);
            out += 8;
            at = stop;
        }
        /* Digits and punctuation, which often end a line, need no closer look. */
        while (at < stop && *at >= ' ' && *at < '[')
            *out++ = *at++;
        for (; at < stop; at = copy_character(at, end, clean, &out))
            binary_bytes += is_binary(*at);
        if (binary_bytes >= BINARY_BYTES_MAX) {
            at = trailing_text(at, end);
            binary_bytes = 0;
        }
    }
    while (out > clean && is_blank(out[-1]))
        out--;
    at = out - clean < 20 ? clean : skip_stamps(clean, out);
    if (at != clean)
        memmove(clean, at, out - at);
    return out - at;
}

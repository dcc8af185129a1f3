#include "log/scan.h"
#include "log/findings.h"

#define FNV_PRIME UINT64_C(0x100000001b3)
#define FNV_BASIS UINT64_C(0xcbf29ce484222325)
#define UUID_LENGTH 36
#define ADDRESS_MAX 40
/* Later words add little, and a long line's middle is cut at a place that depends on its colour. */
#define WORDS_MAX 48
/* What an assertion got can be a dump of a whole object, random parts and all. */
#define DETAIL_WORDS_MAX 8

typedef struct Span {
    const char *at;
    const char *end;
} Span;

static bool is_hex(char c) {
    return ascii_digit(c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'f');
}

static bool is_path_character(char c) {
    return is_word(c) || is_slash(c) || c == '.' || c == '-' || c == '~' || c == '+' || c == '@';
}

/* `list` is words in lower case, each ended by a space. */
static bool is_one_of(Span word, const char *list) {
    size_t length = word.end - word.at;

    for (const char *at = list; *at; at++) {
        size_t same = 0;

        while (same < length && at[same] != ' ' && at[same] == (word.at[same] | 0x20))
            same++;
        if (same == length && at[same] == ' ')
            return true;
        for (at += same; *at != ' ';)
            at++;
    }
    return false;
}

static bool is_uuid(const char *at, const char *end) {
    return end - at >= UUID_LENGTH && at[8] == '-' && at[13] == '-' && at[18] == '-' &&
           at[23] == '-' && skip(at, end, is_hex) == at + 8;
}

/* Returns the end of an IPv6 address or a time of day, or `at` if neither starts there. */
static const char *skip_colon_numbers(const char *at, const char *end) {
    const char *stop = at;
    int colons = 0;
    int digits = 0;

    for (; stop < end && stop - at < ADDRESS_MAX && (is_hex(*stop) || *stop == ':'); stop++) {
        colons += *stop == ':';
        digits += ascii_digit(*stop);
    }
    return colons >= 2 && digits && (stop == end || !is_word(*stop)) ? stop : at;
}

/* Hashes, addresses and random names, but not E0308, TS2322, sha256 or test_2. */
static bool is_generated(Span word, bool in_name) {
    const char *letters_end = skip(word.at, word.end, ascii_letter);
    bool hex = skip(word.at, word.end, is_hex) == word.end;
    ptrdiff_t length = word.end - word.at;
    ptrdiff_t case_changes = 0;
    ptrdiff_t changes = 0;
    int digits = 0;

    if (letters_end == word.end && length < 7)
        return false;
    for (const char *at = word.at + 1; at < word.end; at++) {
        digits += ascii_digit(*at);
        changes += ascii_digit(*at) != ascii_digit(at[-1]);
        case_changes += ascii_upper(*at) != ascii_upper(at[-1]);
    }
    if (letters_end == word.end)
        return hex || (!in_name && case_changes * 5 > length * 3);
    if (skip(word.at, word.end, ascii_upper) == letters_end && changes == 1 && digits <= 5)
        return false;
    if (hex)
        return length >= 4;
    if (in_name ? digits > 6 || (changes >= 3 && length < 3 * (changes + 1))
                : digits >= 5 || changes >= 3)
        return true;
    return is_one_of((Span){word.at, letters_end},
                     "gw shard worker thread node runner tmp pid py ");
}

static bool is_calendar_word(Span word) {
    return word.end - word.at <= 3 && ascii_upper(*word.at) &&
           is_one_of(
               word,
               "mon tue wed thu fri sat sun jan feb mar apr may jun jul aug sep oct nov dec am pm ");
}

static bool is_unit(Span word) {
    return is_one_of(
        word,
        "ms s m h us ns µs sec secs second seconds min mins minute minutes milliseconds kb mb gb ");
}

/* Tells "handles 404" and "case[2]" from positions, counters and durations. */
static bool is_part_of_name(Span number, Span message, Span previous) {
    const char *next = skip(number.end, message.end, is_blank);
    char before = number.at > message.at ? number.at[-1] : ':';
    char after = number.end < message.end ? *number.end : ' ';

    if (previous.at == previous.end || skip(number.at, number.end, ascii_digit) != number.end)
        return false;
    if (before == '_')
        return number.end - number.at <= 6;
    if (before == '#')
        return number.at[-2] == '/';
    if (number.end - number.at > 3 || strchr(":.,", before) || strchr("%./:", after) ||
        (before == '/' && ascii_digit(number.at[-2])))
        return false;
    return !is_unit((Span){next, skip(next, message.end, ascii_letter)}) &&
           !is_one_of(previous, "ok line port pid id attempt retry try of seed ");
}

static bool is_source_file(Span name) {
    const char *dot = memrchr(name.at, '.', name.end - name.at);

    return dot && !starts(name.at, name.end, "tmp") &&
           is_one_of((Span){dot + 1, name.end},
                     "c cc cpp cs go h hpp java js jsx kt php py rb rs swift ts tsx ");
}

/* Of an absolute path only the end belongs to the project; of a temporary one, at most a source
 * file's name. */
static const char *skip_machine_path(const char *at, const char *end, bool temporary) {
    const char *stop = skip(at, end, is_path_character);
    const char *parts[2] = {at, at};
    int shallow = temporary ? 1 : 2;
    int depth = 0;

    for (const char *slash = at; slash < stop; slash++) {
        if (!is_slash(*slash) || (slash + 1 < stop && is_slash(slash[1])))
            continue;
        parts[0] = parts[1];
        parts[1] = slash + 1;
        depth++;
        temporary |= is_one_of((Span){slash + 1, skip(slash + 1, stop, ascii_letter)},
                               "tmp temp folders shm ") ||
                     starts(slash + 1, stop, "_temp");
    }
    if (!temporary)
        return depth > 3 ? parts[0] : at + 1;
    return depth > shallow && is_source_file((Span){parts[1], stop}) ? parts[1] : stop;
}

static bool is_token(char c) {
    return ascii_alnum(c) || (c & 0x80);
}

/* The next word from `at` on, leaving out machines' paths and UUIDs. Empty at the end. */
static Span next_word(const char *at, Span message, bool portable) {
    while (at < message.end) {
        if (is_slash(*at) && (at == message.at || !is_path_character(at[-1])))
            at = skip_machine_path(at, message.end, portable);
        else if (message.end - at > 2 && ascii_upper(*at) && at[1] == ':' && is_slash(at[2]))
            at += 2;
        else if (!is_token(*at))
            at++;
        else if (is_uuid(at, message.end))
            at += UUID_LENGTH;
        else if ((at == message.at || at[-1] != '.') && skip_colon_numbers(at, message.end) > at)
            at = skip_colon_numbers(at, message.end);
        else
            break;
    }
    return (Span){at, skip(at, message.end, is_token)};
}

/* As in a runner's label. */
static bool is_system(Span word) {
    return is_one_of(word, "ubuntu macos windows ");
}

/* "shard 2", "shard-b" and "id=qwertyui" say where or when it failed, not what did. */
static bool is_whereabouts(Span previous, Span word, bool in_name) {
    ptrdiff_t length = previous.end - previous.at;

    if (length == 2 && !in_name && word.at - previous.end <= 3 && strchr("=:\"", *previous.end))
        return is_one_of(previous, "id ");
    if (length != 5 || (*previous.at | 0x20) != 's' || (in_name && *previous.end == '_'))
        return false;
    return (*previous.end != ' ' || word.end - word.at <= 2) && is_one_of(previous, "shard slice ");
}

static bool is_stable(Span word, Span previous, Span message, bool in_name) {
    bool hyphenated = previous.end + 1 == word.at && *previous.end == '-';

    if (previous.at < previous.end && ascii_digit(*previous.at) && is_unit(word))
        return false;
    if (is_whereabouts(previous, word, in_name) || (hyphenated && is_system(previous)) ||
        (word.end < message.end && *word.end == '-' && is_system(word)))
        return false;
    if (ascii_digit(*word.at))
        return (in_name || is_one_of(previous, "http status code error errno signal ")) &&
               is_part_of_name(word, message, previous);
    return !is_generated(word, in_name) && !is_calendar_word(word);
}

static uint64_t hash_words(const Line *line, bool names_test, bool portable) {
    Span message = {line->text + line->body, line->text + line->length};
    Span previous = {message.at, message.at};
    uint64_t hash = FNV_BASIS;
    int words_max = !names_test && line_is(line, MARK_DETAIL) && !line_is(line, MARK_ERROR)
                        ? DETAIL_WORDS_MAX
                        : WORDS_MAX;
    int words = 0;

    for (Span word = next_word(message.at, message, portable);
         word.at < word.end && words < words_max; word = next_word(word.end, message, portable)) {
        /* In "FAILED name - message" the name ends at the dash. */
        if (starts(previous.end, message.end, " - ") && ascii_upper(*message.at))
            names_test = false;
        if (is_stable(word, previous, message, names_test)) {
            for (const char *at = word.at; at < word.end; at++)
                hash = (hash ^ (unsigned char)*at) * FNV_PRIME;
            hash *= FNV_PRIME;
            words++;
        }
        previous = word;
    }
    return words ? hash : 0;
}

uint64_t fingerprint(const Line *line, bool names_test) {
    return hash_words(line, names_test, false);
}

uint64_t portable_fingerprint(const Line *line, bool names_test) {
    return hash_words(line, names_test, true);
}

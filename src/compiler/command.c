#include "compiler/command.h"

#include "compiler/installation.h"
#include "compiler/process.h"

#include <ctype.h>
#include <string.h>

enum { DEEPEST_RESPONSE_FILE = 16 };

static const char options_with_values[] =
    "-o -x -I -D -U -L -l -B -T -u -z -e -A -F -include -include-pch -imacros -isystem -iquote "
    "-idirafter -isysroot -iprefix -iwithprefix -iwithprefixbefore -isystem-after -ivfsoverlay "
    "-MF -MT -MQ -MJ -Xlinker -Xclang -Xassembler -Xpreprocessor -Xanalyzer -mllvm -target -arch "
    "-rpath -dumpdir -resource-dir -working-directory -serialize-diagnostics "
    "--serialize-diagnostics "
    "--sysroot --param --config --output --language --include --include-directory --define-macro";

/* Splits as GCC does: at white space, with both kinds of quotes and with backslash escapes. */
static strings split_words(const char *c) {
    strings words = {};
    if (starts_with(c, "\xef\xbb\xbf"))
        c += 3;
    for (char *to = allocate(strlen(c) + 1); *c;) {
        if (isspace((unsigned char)*c)) {
            c++;
            continue;
        }
        APPEND(&words, to);
        for (char quote = 0; *c && (quote || !isspace((unsigned char)*c)); c++) {
            if (*c == '\\' && c[1])
                *to++ = *++c;
            else if (quote ? *c == quote : *c == '"' || *c == '\'')
                quote = (char)(quote ? 0 : *c);
            else
                *to++ = *c;
        }
        to++;
    }
    return words;
}

static void expand(strings *words, const char *word, int depth) {
    if (word[0] != '@') {
        APPEND(words, word);
        return;
    }
    if (depth == DEEPEST_RESPONSE_FILE)
        die("the response file '%s' includes itself, or is nested too deeply", word + 1);
    const strings inner = split_words(read_file(word + 1).start);
    for (size_t k = 0; k < inner.count; k++)
        expand(words, inner.items[k], depth + 1);
}

static bool take_own_option(command_line *line, const char *word) {
    if (equal(word, "--help"))
        line->help = true;
    else if (equal(word, "--version"))
        line->version = true;
    else if (equal(word, "--teff-keep-ptx"))
        line->keep_ptx = true;
    else if (equal(word, "--teff-check"))
        line->check = true;
    else if (equal(word, "--teff-runtime"))
        line->is_runtime = true;
    else if (equal(word, "--teff-verbose"))
        show_commands();
    else if (starts_with(word, "--teff-"))
        die("unknown option '%s'; see teffcc --help", word);
    else
        return false;
    return true;
}

void parse_command(command_line *line, int argc, char *const *argv) {
    strings words = {};
    for (int k = 1; k < argc; k++)
        expand(&words, argv[k], 0);
    *line = (command_line){};
    const char *language = nullptr;
    for (size_t k = 0; k < words.count; k++) {
        argument a = {.word = words.items[k]};
        if (matches(a.word, options_with_values) || equal(a.word, "--teff-instead-of")) {
            if (++k == words.count)
                die("'%s' needs a value", a.word);
            a.value = words.items[k];
        }
        if (equal(a.word, "--teff-instead-of") || take_own_option(line, a.word))
            continue;
        if (matches(a.word, "-o* --output")) {
            line->output = a.value ? a.value : a.word + 2;
        } else if (starts_with(a.word, "--output=")) {
            line->output = strchr(a.word, '=') + 1;
        } else if (matches(a.word, "-x* --language")) {
            language = a.value ? a.value : a.word + 2;
            language = equal(language, "none") ? nullptr : language;
        } else {
            a.is_input = a.word[0] != '-' || !a.word[1];
            a.language = a.is_input ? language : nullptr;
            a.is_c = a.is_input && (language ? equal(language, "c") : ends_with(a.word, ".c"));
            line->inputs += a.is_input;
            APPEND(&line->arguments, a);
        }
    }
    if (!line->inputs ||
        find_option(
            line,
            "-E -M -MM -fsyntax-only --analyze -### -print-* --print-* -dumpversion -dumpmachine"))
        line->goal = GOAL_FORWARD;
    else if (find_option(line, "-c -S"))
        line->goal = GOAL_COMPILE;
}

const char *find_option(const command_line *line, const char *patterns) {
    for (size_t k = line->arguments.count; k-- > 0;)
        if (!line->arguments.items[k].is_input && matches(line->arguments.items[k].word, patterns))
            return line->arguments.items[k].word;
    return nullptr;
}

void add_argument(strings *command, const argument *a) {
    const char *language = "none"; /* the one in force */
    for (size_t k = 1; a->is_input && k < command->count; k++)
        if (equal(command->items[k - 1], "-x"))
            language = command->items[k];
    if (a->is_input && !equal(language, a->language ? a->language : "none"))
        add(command, "-x", a->language ? a->language : "none", nullptr);
    add(command, a->word, a->value, nullptr);
}

strings clang_with_options(const command_line *line, const char *except) {
    strings command = {};
    add(&command, installed()->clang, nullptr);
    for (size_t k = 0; k < line->arguments.count; k++) {
        const argument *const a = &line->arguments.items[k];
        if (!a->is_input && !matches(a->word, except))
            add_argument(&command, a);
    }
    add(&command, "-Qunused-arguments", "-I", installed()->include_directory, "-isystem",
        text("%s/teff/compat", installed()->include_directory), nullptr);
    return command;
}

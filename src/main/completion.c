// Completion scripts for bash and zsh, made from the tables of subcommands and options.
#include "completion.h"

#include "options.h"

// The words that an option's value may be, if they are few: "a|b|c" gives "a b c".
static void add_choices(const OptionUsage *option, Text *script)
{
    if (!strcmp(option->value, "ARCH")) {
        for (Arch arch = 0; arch < ARCH_COUNT; arch++)
            text_printf(script, "%s%s", arch ? " " : "", arch_name(arch));
        text_add(script, " ps4 ps5");
    } else if (!strcmp(option->value, "STAGE")) {
        for (Stage stage = 0; stage < STAGE_COUNT; stage++)
            text_printf(script, "%s%s", stage ? " " : "", stage_name(stage));
    } else if (strchr(option->value, '|')) {
        for (const char *at = option->value; *at; at++)
            text_append(script, *at == '|' ? " " : at, 1);
    }
}

static bool takes_file(const OptionUsage *option)
{
    return !strcmp(option->value, "FILE") || !strcmp(option->value, "FOLDER") ||
           !strcmp(option->value, "PAGE") || !strcmp(option->name, "translator");
}

// ---- bash

static void add_bash_value(const OptionUsage *option, Text *script)
{
    text_printf(script, "        --%s", option->name);
    if (option->letter)
        text_printf(script, "|-%c", option->letter);
    if (takes_file(option)) {
        text_add(script, ") return ;;\n");
        return;
    }
    text_add(script, ") values='");
    add_choices(option, script);
    text_add(script, " ' ;;\n");
}

static void add_bash_subcommand(const Subcommand *subcommand, Text *script)
{
    OptionUsages options = options_taken_by(subcommand);
    text_printf(script, "    '%s')\n        options='", subcommand->name);
    VEC_EACH (option, &options)
        text_printf(script, "--%s ", option->name);
    text_add(script, "'\n        case $previous in\n");
    VEC_EACH (option, &options)
        if (option->value)
            add_bash_value(option, script);
    text_add(script, "        esac ;;\n");
    VEC_FREE(&options);
}

static void write_bash(Text *script)
{
    text_add(script, "# bash completion, from `wavestep help --completion bash`\n"
                     "_wavestep() {\n"
                     "    local word=$2 previous=$3 subcommand= options= values= each\n"
                     "    local subcommands='");
    for (const Subcommand *const *each = subcommands + 1; *each; each++)
        text_printf(script, " %s", (*each)->name);
    text_add(script,
             " '\n"
             "    for each in \"${COMP_WORDS[@]:1:COMP_CWORD-1}\"; do\n"
             "        [[ ! $subcommand && $subcommands = *\" $each \"* ]] && subcommand=$each\n"
             "    done\n"
             "    [[ $previous = = ]] && previous=${COMP_WORDS[COMP_CWORD-2]}\n"
             "    COMPREPLY=()\n"
             "    case $subcommand in\n");
    for (const Subcommand *const *each = subcommands; *each; each++)
        add_bash_subcommand(*each, script);
    text_add(script,
             "    esac\n"
             "    if [[ $values ]]; then\n"
             "        mapfile -t COMPREPLY < <(compgen -W \"$values\" -- \"$word\")\n"
             "    elif [[ $word = -* ]]; then\n"
             "        mapfile -t COMPREPLY < <(compgen -W \"$options\" -- \"$word\")\n"
             "    elif [[ ! $subcommand ]]; then\n"
             "        mapfile -t COMPREPLY < <(compgen -W \"$subcommands\" -f -- \"$word\")\n"
             "    fi\n"
             "}\n"
             "complete -o default -o filenames -F _wavestep wavestep\n");
}

// ---- zsh

// The first sentence, less what would end a quotation or a description.
static void add_zsh_summary(const char *help, Text *script)
{
    const char *end = strstr(help, ". ") ?: help + strlen(help) - 1;
    for (const char *at = help; at < end; at++) {
        text_add(script, *at == '\'' ? "'\\'" : strchr("[]:", *at) ? "\\" : "");
        text_append(script, at, *at != '`');
    }
}

static void add_zsh_option(const OptionUsage *option, const char *spelling, Text *script)
{
    text_printf(script, "            '*%s[", spelling);
    add_zsh_summary(option->help, script);
    text_add(script, "]");
    if (option->value && takes_file(option)) {
        text_add(script, ":file:_files");
    } else if (option->value) {
        text_printf(script, ":%s:(", option->name);
        add_choices(option, script);
        text_add(script, ")");
    }
    text_add(script, "' \\\n");
}

static void add_zsh_subcommand(const Subcommand *subcommand, Text *script)
{
    OptionUsages options = options_taken_by(subcommand);
    text_printf(script, "    '%s')\n        _arguments \\\n", subcommand->name);
    VEC_EACH (option, &options) {
        char *spelling = alloc_printf("--%s%s", option->name, option->value ? "=" : "");
        add_zsh_option(option, spelling, script);
        if (option->letter)
            add_zsh_option(option, (char[]){'-', option->letter, option->value ? '+' : 0, 0},
                           script);
        free(spelling);
    }
    text_printf(script, "            '*:file:%s' ;;\n",
                *subcommand->name ? "_files" : "{_describe subcommand subcommands; _files}");
    VEC_FREE(&options);
}

static void write_zsh(Text *script)
{
    text_add(script, "#compdef wavestep\n"
                     "# zsh completion, from `wavestep help --completion zsh`\n"
                     "local -a subcommands=(\n");
    for (const Subcommand *const *each = subcommands + 1; *each; each++) {
        text_printf(script, "    '%s:", (*each)->name);
        add_zsh_summary((*each)->help, script);
        text_add(script, "'\n");
    }
    text_add(script, ")\n"
                     "local -a names=(${subcommands%%:*}) before=(${words[2,CURRENT-1]})\n"
                     "local -a named=(${before:*names})\n"
                     "case $named[1] in\n");
    for (const Subcommand *const *each = subcommands; *each; each++)
        add_zsh_subcommand(*each, script);
    text_add(script, "esac\n");
}

bool completion_write(const char *shell, Text *script, Error *error)
{
    if (!strcmp(shell, "bash"))
        write_bash(script);
    else if (!strcmp(shell, "zsh"))
        write_zsh(script);
    else
        return fail(error, ERROR_INPUT, "--completion takes bash or zsh, not '%s'", shell);
    return true;
}

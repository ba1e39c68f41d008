// What cannot be told to be a plain function counts, so a doubt ends in a refusal.
#include "layout/outline.h"

#include "format/fnv.h"
#include "layout/tokens.h"

// From `begin` to `end`. Its head is all before a body or a value.
typedef struct declaration {
  const char *begin, *head_end, *body, *end;
  etf_token keyword, name;
  bool is_function, is_virtual;
} declaration;

static void skip_brackets(const char **at) {
  etf_token token;
  for (int depth = 1; depth && (token = etf_take_token(at)).size_bytes;)
    depth += etf_token_in(token, "( {") - etf_token_in(token, ") }");
}

static bool is_type(const declaration *found) {
  return etf_token_in(found->keyword, "class struct union enum");
}

// Notes what one token of a head says. `at` lies behind it.
static void read_head_token(declaration *found, etf_token last, etf_token token, const char *at) {
  const bool is_pointer = etf_token_in(etf_take_token(&at), "*");
  if (!found->keyword.size_bytes && !found->is_function &&
      etf_token_in(token, "class struct union enum namespace extern using typedef friend static"))
    found->keyword = token;
  // A destructor changes how an object is passed.
  found->is_virtual |= etf_token_in(token, "virtual override ~");
  if (etf_token_in(last, "class struct union enum using") && !found->is_function)
    found->name = token;
  const bool calls = etf_token_in(token, "(") && !is_pointer && !etf_token_in(last, ") alignas");
  if ((calls || etf_token_in(token, "operator")) && !found->is_function && !is_type(found)) {
    found->is_function = true;
    found->name = calls ? last : token;
  }
}

// Returns the token that ends it.
static etf_token read_head(declaration *found, const char **at) {
  etf_token last = {0}, token;
  for (int angles = 0;; last = token) {
    found->head_end = *at;
    token = etf_take_token(at);
    const bool is_value = etf_token_in(token, "=") && !angles && !found->is_function;
    if (!token.size_bytes || is_value || etf_token_in(token, "{ } ;"))
      break;
    if (!found->is_function)
      angles += etf_token_in(token, "<") - etf_token_in(token, ">");
    if (!angles)
      read_head_token(found, last, token, *at);
    if (etf_token_in(token, "("))
      skip_brackets(at);
  }
  // As in "ALIGNED(8) int size;".
  if (etf_token_in(last, "]") ||
      (etf_token_is_word(last) &&
       !etf_token_in(last, "const noexcept override final default delete 0")))
    found->is_function = false;
  const bool is_constant = etf_token_in(token, "=") && !found->keyword.size_bytes;
  if (is_constant || etf_token_in(found->keyword, "typedef"))
    found->name = last;
  return token;
}

// False at the end of the text, or of a class.
static bool take_declaration(const char **at, declaration *found) {
  *found = (declaration){.begin = *at};
  etf_token token = read_head(found, at);
  if (etf_token_in(token, "{"))
    found->body = *at;
  const bool is_scope = etf_token_in(found->keyword, "namespace extern");
  for (etf_token last = {0}; token.size_bytes && !etf_token_in(token, "} ;") && !is_scope;) {
    if (etf_token_in(token, "( {"))
      skip_brackets(at);
    if (found->body && !is_type(found) && !etf_token_in(found->keyword, "typedef"))
      break;
    last = token;
    token = etf_take_token(at);
    if (etf_token_in(found->keyword, "typedef") && etf_token_in(token, ";"))
      found->name = last;
  }
  found->end = *at;
  return token.size_bytes && !etf_token_in(token, "}");
}

typedef struct outline {
  const etf_interface *interface;
  uint64_t hash;
  bool has_ended;
} outline;

static void add_tokens(outline *sum, const char *at, const char *end) {
  for (etf_token token; !sum->has_ended && at < end && (token = etf_take_token(&at)).size_bytes;) {
    if (!etf_token_in(token, "public private protected : inline final ET_NODISCARD ET_DEPRECATED "
                             "ET_EXPERIMENTAL"))
      sum->hash = etf_fnv(etf_fnv(sum->hash, token.text, token.size_bytes), " ", 1);
    sum->has_ended = etf_token_in(token, sum->interface->up_to);
  }
}

static bool counts(const etf_interface *interface, const declaration *member) {
  const char *members = interface->members;
  if (etf_token_in(member->name, members) || (members && *members == '*'))
    return true;
  if (interface->is_opaque || etf_token_in(member->keyword, "friend static"))
    return false;
  const char *at = member->begin;
  return member->is_virtual || !(member->is_function || etf_token_in(etf_take_token(&at), ";"));
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the header's classes.
static void add_declaration(outline *sum, const declaration *found) {
  if (!found->body || !etf_token_in(found->keyword, "class struct union")) {
    add_tokens(sum, found->begin, found->is_function ? found->head_end : found->end);
    return;
  }
  add_tokens(sum, found->begin, found->head_end);
  const char *at = found->body;
  for (declaration member; take_declaration(&at, &member);)
    if (counts(sum->interface, &member))
      add_declaration(sum, &member);
  add_tokens(sum, at, found->end);
}

static void add_macros(outline *sum, const char *at) {
  for (etf_token line; (line = etf_take_token(&at)).size_bytes;) {
    const char *word = line.text + 1;
    if (*line.text == '#' && etf_token_in(etf_take_token(&word), "define") &&
        etf_token_in(etf_take_token(&word), sum->interface->types))
      sum->hash = etf_fnv(sum->hash, line.text, line.size_bytes);
  }
}

// What stands before a type is its template's parameters, and not the lines of other macros.
static const char *after_directives(const char *at) {
  for (const char *next = at; *etf_take_token(&next).text == '#';)
    at = next;
  return at;
}

uint64_t etf_outline_hash(const etf_interface *interface, const char *header_text) {
  outline sum = {interface, ETF_FNV_BASIS};
  add_macros(&sum, header_text);
  // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a body, once found, is not null.
  for (const char *at = header_text; *at;) {
    declaration found;
    at = after_directives(at);
    take_declaration(&at, &found);
    const bool is_only_named = is_type(&found) && !found.body;
    if (etf_token_in(found.name, interface->types) && !is_only_named)
      add_declaration(&sum, &found);
  }
  return sum.hash;
}

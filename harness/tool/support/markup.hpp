#pragma once

#include <string>
#include <string_view>

// Text from a file or another program, made to mean only itself in each of the output formats.
namespace headway {

/// Printable, valid UTF-8 that XML allows. Anything else becomes U+FFFD.
std::string clean_text(std::string_view text);

/// For HTML and XML, as content or inside a quoted attribute.
std::string xml_text(std::string_view text);

/// Text as one line of Markdown that means only itself, in a table cell too.
std::string markdown_text(std::string_view text);

/// For a terminal or a CI log. GitHub's runner obeys "##[" anywhere in a line, and "::" at its start; the
/// caller keeps the text from starting a line.
std::string log_text(std::string_view text);

/// One of GitHub's workflow commands, such as "::error title=TITLE::MESSAGE", with its newline.
std::string workflow_command(std::string_view command, std::string_view title, std::string_view message);

}  // namespace headway

import MortalArchive
import MortalHeapCLI
import MortalInspection

/// `mortal archive`: shows and converts keyed archives, with none of the classes that wrote them.
enum ArchiveCommand {
  static let command = Command(
    name: "mortal archive", overview: "Show or convert a keyed archive.",
    example: "mortal archive show league.archive",
    subcommands: [Command(showSyntax, action: show), Command(convertSyntax, action: convert)])

  private static let form = Option(
    name: "to", value: .choice(["binary", "xml"], default: nil),
    help: "The property list format to write.")

  private static let showSyntax = Syntax(
    name: "mortal archive show", overview: "Print the objects in a keyed archive.",
    operands: "<file>", options: [.format, Destination.option],
    discussion:
      "An object that is used more than once is shown once with #N, and elsewhere as → #N.")

  private static let convertSyntax = Syntax(
    name: "mortal archive convert", overview: "Write a keyed archive as binary or as XML.",
    operands: "<file>", options: [form, Destination.option],
    discussion: """
      EXAMPLE:
        mortal archive convert league.archive --to xml --output league.xml
      """)

  private static func show(_ arguments: Arguments) throws -> ExitStatus {
    let file = ArchiveFile(path: try arguments.onlyFile())
    let document = try file.reading(ArchiveDocument.init(bytes:))
    let isJSON = arguments[.format] == "json"
    let bytes = isJSON ? try ArchiveJSON.render(document) : try ArchiveOutline.render(document)
    try Destination(arguments).write(bytes)
    return .clean
  }

  private static func convert(_ arguments: Arguments) throws -> ExitStatus {
    let file = ArchiveFile(path: try arguments.onlyFile())
    let destination = try Destination(arguments, mayReplaceInput: true)
    let format: Archive.Format = try arguments.required(form) == "xml" ? .xml : .binary
    guard format == .xml || !destination.isTerminal else {
      throw UsageError(
        message: "a terminal cannot show a binary archive; give --output.", syntax: convertSyntax)
    }
    let document = try file.reading(ArchiveDocument.init(bytes:))
    try destination.write(Array(document.data(as: format)))
    return .clean
  }
}

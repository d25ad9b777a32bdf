import MortalHeapCLI
import MortalInspection
import MortalNib
import MortalReport

/// `mortal nib`: shows what is in an Interface Builder file, and who owns it.
enum NibCommand {
  static let command = Command(
    name: "mortal nib", overview: "Show a xib, a storyboard or a nib.",
    example: "mortal nib show Main.storyboard", subcommands: [Command(showSyntax, action: show)])

  private static let policy = Option(
    name: "policy", value: .choice(NibPolicy.all.map(\.description), default: nil),
    help: "Say who keeps each top-level object under these rules, and what the owner must do.")

  private static let showSyntax = Syntax(
    name: "mortal nib show", overview: "Print the objects and the connections in a nib.",
    operands: "<file>", options: [policy, .format, Destination.option],
    discussion: """
      The file may be a xib, a storyboard, a compiled nib, a nib bundle or a
      compiled storyboard.

      EXAMPLE:
        mortal nib show Inspector.xib --policy legacy-mac
      """)

  private static func show(_ arguments: Arguments) throws -> ExitStatus {
    let nib = try Nib(path: arguments.onlyFile())
    let chosen = NibPolicy.all.first { $0.description == arguments[policy] }
    for warning in nib.warnings { Console.write("mortal: warning: \("\(warning)".asPlainText)\n") }
    let isJSON = arguments[.format] == "json"
    let bytes =
      isJSON ? try NibJSON.render(nib, policy: chosen) : NibOutline.render(nib, policy: chosen)
    try Destination(arguments).write(bytes)
    return .clean
  }
}

import MortalProcess

/// Where a command that reads a file writes its answer: standard output, or what `--output` names.
struct Destination {
  static let option = Option(
    name: "output", letter: "o", value: .text(placeholder: "file"),
    help: "Write to a file instead of standard output.")

  private let path: String?

  init(_ arguments: Arguments) { path = arguments[Self.option].flatMap { $0 == "-" ? nil : $0 } }

  var isTerminal: Bool { path == nil && File.standardOutput.isTerminal }

  func write(_ bytes: [UInt8]) throws(Failure) {
    do {
      guard let path else { return try File.standardOutput.write(bytes) }
      try OutputFile(path: path).write(bytes)
    } catch {
      throw Failure("cannot write to \(path.map { "'\($0)'" } ?? "standard output"): \(error)")
    }
  }
}

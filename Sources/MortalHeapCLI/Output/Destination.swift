import MortalSystem

#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

/// Where a command that reads a file writes its answer: standard output, or what `--output` names.
package struct Destination {
  package static let option = Option.output(help: "Write to a file instead of standard output.")

  private let path: String?
  private let file: OutputFile?

  /// Makes sure now that the answer can be written later.
  package init(_ arguments: Arguments, mayReplaceInput: Bool = false) throws(Failure) {
    path = arguments[Self.option].flatMap { $0 == "-" ? nil : $0 }
    if !mayReplaceInput { try Self.refuseToReplace(arguments.operands, with: path) }
    do { file = try path.map(OutputFile.init) } catch {
      throw Failure("cannot write to '\(path ?? "")': \(error)")
    }
  }

  static func refuseToReplace(
    _ inputs: ArraySlice<String>, with output: String?, option: Option = option
  ) throws(Failure) {
    guard let output, FileManager.default.fileExists(atPath: output) else { return }
    // Writing to a terminal or a pipe replaces nothing.
    let isStream = ["/dev/", "/proc/"].contains(
      where: WholeFile.canonicalPath(of: output).hasPrefix)
    guard !isStream, let input = inputs.first(where: { OutputFile.isSame($0, output) }) else {
      return
    }
    throw Failure(
      "--\(option.name) would replace '\(input)', which is being read. Give another file")
  }

  var isFile: Bool { path != nil }
  package var isTerminal: Bool { path == nil && File.standardOutput.isTerminal }

  package func write(_ bytes: [UInt8]) throws(Failure) {
    do {
      guard let file else { return try File.standardOutput.write(bytes) }
      try file.write(bytes)
    } catch {
      throw Failure("cannot write to \(path.map { "'\($0)'" } ?? "standard output"): \(error)")
    }
  }
}

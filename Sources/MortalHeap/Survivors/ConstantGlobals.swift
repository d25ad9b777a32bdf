import MortalProcess
import MortalSystem

/// Tells a global `let` from a global `var`. Their memory and their own symbols look alike.
///
/// The accessors that the compiler made tell, where it kept some. Otherwise the declaration is read
/// from the source. A global that cannot be shown to be a constant does not count as one.
package struct ConstantGlobals {
  /// A `let` of one of these types still changes.
  private static let mutableContainers = ["Synchronization.Mutex<", "Synchronization.Atomic<"]

  private let images: [LoadedImage]
  private let symbolizer: Symbolizer?

  package init(of process: FrozenProcess) {
    images = process.images.filter { $0.isSwift && !Toolchain.owns(library: $0.name) }
    symbolizer = Symbolizer(for: process.images)
  }

  /// - Parameter title: The global as a chain names it, such as `static App.Prices.shared`.
  package func contains(_ title: String) -> Bool {
    let name = String(title.drop { $0 != " " }.dropFirst())
    // Private globals of different files can share a name.
    let verdicts = images.flatMap { image in
      let variables = image.variables
      return variables.compactMap { Storage($0.name) }.filter { $0.name == name }.map {
        isConstant($0, among: variables, in: image)
      }
    }
    return !verdicts.isEmpty && !verdicts.contains(false)
  }

  private func isConstant(_ storage: Storage, among variables: [Symbol], in image: LoadedImage)
    -> Bool
  {
    guard !Self.mutableContainers.contains(where: storage.demangled.contains) else { return false }
    if image.symbol(named: storage.accessor("s")) != nil { return false }
    if image.symbol(named: storage.accessor("g")) != nil { return true }

    // A constant can refer to the heap only if it has an initialiser that runs on first use. That
    // function's symbol ends in `_WZ`, and the flag that says whether it has run ends in `_Wz`.
    let stems = variables.filter { $0.name.hasSuffix("_Wz") }.map { $0.name.dropLast(3) }
    guard let stem = stems.filter(storage.symbol.hasPrefix).max(by: { $0.count < $1.count }),
      let start = image.symbol(named: stem + "_WZ")?.range.lowerBound,
      let frame = symbolizer?.look(in: image, code: [start], functions: []).frames[start]?.last,
      let source = try? WholeFile.read(frame.declarationFile)
    else { return false }
    return Self.declaresConstant(
      named: storage.simpleName, onLine: frame.declarationLine,
      of: String(decoding: source, as: UTF8.self))
  }

  /// Whether the last `let` or `var` before a name, on a line that counts from 1, is a `let`.
  static func declaresConstant(named name: String, onLine line: Int, of source: String) -> Bool {
    let lines = source.split(omittingEmptySubsequences: false, whereSeparator: \.isNewline)
    guard lines.indices.contains(line - 1) else { return false }
    let words = lines[line - 1].split { !$0.isLetter && !$0.isNumber && $0 != "_" }
    guard let position = words.firstIndex(of: name[...]) else { return false }
    return words[..<position].last { $0 == "let" || $0 == "var" } == "let"
  }
}

/// The symbol of a global's memory, which ends in `vp`, or in `vpZ` for a static property.
private struct Storage {
  let symbol: String
  let demangled: String
  /// As in `App.Prices.shared`.
  let name: String

  private let staticMark: String

  init?(_ symbol: String) {
    staticMark = symbol.hasSuffix("Z") ? "Z" : ""
    guard symbol.hasSuffix("vp" + staticMark), let text = Demangler.demangle(symbol) else {
      return nil
    }
    let parts = FunctionName(demangled: text)
    guard let variable = parts.enclosing else { return nil }
    self.symbol = symbol
    demangled = text
    name = "\(parts.module).\(variable)"
  }

  var simpleName: String { String(name.split(separator: ".").last ?? "") }

  /// The symbol of its getter for `g`, or of its setter for `s`.
  func accessor(_ letter: String) -> String {
    symbol.dropLast(1 + staticMark.count) + letter + staticMark
  }
}

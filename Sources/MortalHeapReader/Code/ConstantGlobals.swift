import MortalImage
import MortalLinux
import MortalRuntime
import MortalSystem

/// Tells a global `let` from a global `var`. Their memory and their own symbols look alike.
///
/// The accessors that the compiler made tell, where it kept some. Otherwise the declaration is read
/// from the source. A global that cannot be shown to be a constant does not count as one.
package struct ConstantGlobals {
  private let images: [LoadedImage]
  private let symbolizer: Symbolizer?

  package init(of process: FrozenProcess) {
    images = process.images.filter(\.hasUsersSwift)
    symbolizer = Symbolizer(for: process.images)
  }

  package func contains(_ variable: GlobalVariable) -> Bool {
    // Private globals of different files can share a name.
    let verdicts = images.flatMap { image in
      let symbols = image.variables.map(\.name)
      let own = symbols.filter {
        SymbolName($0).isVariableStorage && SymbolName($0).variable == variable
      }
      return own.map { isConstant(variable, storedAt: $0, among: symbols, in: image) }
    }
    return !verdicts.isEmpty && !verdicts.contains(false)
  }

  private func isConstant(
    _ variable: GlobalVariable, storedAt symbol: String, among symbols: [String],
    in image: LoadedImage
  ) -> Bool {
    let storage = SymbolName(symbol)
    if storage.hasMutableContainer { return false }
    if image.symbol(named: storage.symbol(of: .setter)) != nil { return false }
    if image.symbol(named: storage.symbol(of: .getter)) != nil { return true }

    // A constant can refer to the heap only if it has an initialiser that runs on first use, and
    // that function has the line of the declaration.
    let lazyGlobals = symbols.compactMap { SymbolName($0).globalOfOnceToken }
    guard let start = lazyGlobals.filter(symbol.hasPrefix).max(by: { $0.count < $1.count }),
      let initialiser = image.symbol(named: SymbolName.initialiser(ofGlobal: start))?.range
        .lowerBound,
      let frame = symbolizer?.look(in: image, code: [initialiser], functions: []).frames[
        initialiser]?.last,
      let source = try? WholeFile.read(frame.declarationFile),
      let name = variable.name.split(separator: ".").last
    else { return false }
    return Self.declaresConstant(
      named: name, onLine: frame.declarationLine, of: String(decoding: source, as: UTF8.self))
  }

  /// Whether the last `let` or `var` before a name, on a line that counts from 1, is a `let`.
  static func declaresConstant(named name: Substring, onLine line: Int, of source: String) -> Bool {
    let lines = source.split(omittingEmptySubsequences: false, whereSeparator: \.isNewline)
    guard lines.indices.contains(line - 1) else { return false }
    let words = lines[line - 1].split { !$0.isLetter && !$0.isNumber && $0 != "_" }
    guard let position = words.firstIndex(of: name) else { return false }
    return words[..<position].last { $0 == "let" || $0 == "var" } == "let"
  }
}

import MortalReport
import MortalSystem

/// What to do about objects that no root keeps.
enum LeakAdvice {
  /// A part of Mortal's library that makes one kind of loop end by itself.
  private struct Cure {
    /// A property that stores a callback is of this kind if its name has one of these words.
    let words: Set<String>
    let hint: String
  }

  private static let cures = [
    Cure(
      words: [
        "cancel", "cancels", "canceled", "cancelled", "cancellation", "cancellable", "cancellables",
      ],
      hint: "a callback on Mortal's CancelToken needs neither"),
    Cure(
      words: [
        "complete", "completed", "completion", "completions", "result", "results", "success",
        "finish", "finished",
      ],
      hint: "a callback on Mortal's Future needs neither"),
  ]

  static let lostObject = Fix(
    .init(
      .release,
      advice: "balance each Unmanaged.passRetained or retain() of it with a release, "
        + "and deinitialize raw memory that holds it before freeing that"))

  static let loopThroughRawMemory = Fix(
    .init(
      .release,
      advice:
        "release the reference that is stored in raw memory or as Unmanaged when the work ends"),
    hint: "deinit cannot, since that reference keeps it from running")

  /// How to break a loop at its last link.
  static func fix(forLoop loop: FoldedChain) -> Fix {
    guard let last = loop.links.last else { return lostObject }
    let rivals = last.blame.isUndecidedProperty ? undecidedProperties(in: loop) : []
    if rivals.count > 1 {
      let list = rivals.joined(separator: " and ")
      return Fix(
        .init(.declareWeak, advice: "of \(list), make the one that points back at its owner weak"))
    }

    // A capture's loop also ends if the property that stores the closure is cleared. A name with
    // `$` in it is the compiler's, and cannot be written.
    guard last.closure != nil, last.isUsers, last.target != nil,
      let store = loop.links.dropLast().last(where: { $0.closure == nil && $0.isUsers }),
      case let property = store.field.assignableProperty, !property.isEmpty, !property.contains("$")
    else { return Fix(last.weakening) }
    let clearing = Fix.Change(
      .clear, store.property, advice: "clear \(property.dropFirst()) when the work ends")
    return Fix(last.weakening + [clearing], hint: cure(for: loop, storedIn: store))
  }

  /// The user cannot mend a leak in the toolchain, but can stop it from keeping anything of theirs.
  ///
  /// - Parameters:
  ///   - path: From the leaked object to one of the user's.
  ///   - isLoop: Whether the leaked object is in a cycle.
  static func fix(forToolchainLeak path: FoldedChain, isLoop: Bool) -> Fix {
    switch path.links.lazy.compactMap(\.holderType?.knownLeak).first {
    case .timer:
      let weakening = path.links.last?.weakening ?? []
      return Fix(
        weakening + [.init(.restructure, advice: "use Mortal's WeakTimer")],
        cause: "on Linux, Timer never releases its block, even after it is invalidated")
    case .cacheEntry:
      return Fix(
        .init(.clear, advice: "call removeAllObjects() on it first"),
        cause: "on Linux, a released NSCache leaks its entries")
    case nil:
      guard isLoop, let leaked = path.links.first?.shortHolderName else { return lostObject }
      let advice =
        "empty the \(leaked) before its last use ends, since you cannot break the toolchain's own cycle"
      return Fix(.init(.clear, leaked, advice: advice))
    }
  }

  /// The properties of a loop about which nothing says whether they point back, each once.
  private static func undecidedProperties(in loop: FoldedChain) -> [String] {
    var seen = Set<String>()
    return loop.links.filter(\.blame.isUndecidedProperty).map(\.property).filter {
      seen.insert($0).inserted
    }
  }

  private static func cure(for loop: FoldedChain, storedIn store: FoldedLink) -> String? {
    let holders = loop.links.compactMap(\.holderType)
    if holders.contains(where: \.isFromOwnLibrary) { return nil }
    if holders.contains(where: \.isDispatchWork) {
      return "for a timer, Mortal's WeakTimer needs neither"
    }
    let words = Identifier(store.field.names).words
    return cures.first { !$0.words.isDisjoint(with: words) }?.hint
  }
}

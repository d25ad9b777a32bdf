/// Lowers the macros that stand for the weak-then-strong idiom, going by their names.
///
/// `@weakify(self)`, `WeakSelf(self)` and `WS(weakSelf)` declare a weak copy of a variable.
/// `@strongify(self)` and its like declare the variable again in a block, from that weak copy.
struct OwnershipMacros {
  let body: ObjectiveCBody

  private var cursor: TokenCursor { body.cursor }
  private var code: BodyBuilder { body.code }

  /// Lowers such a macro if one begins the current statement, and returns whether it did.
  func lower() -> Bool {
    guard let token = cursor.token, token.kind == .word, standsAlone else { return false }
    let name = token.text.lowercased()
    let isWeak = name == "ws" || name.firstRange(of: "weak") != nil
    let isStrong = name == "ss" || name.firstRange(of: "strong") != nil
    guard isWeak || isStrong, code.variable(Name(token.text)) == nil else { return false }

    cursor.advance()
    let words = cursor.groupContents.filter { $0.kind == .word }.map(\.text)
    cursor.inGroup("(") {}
    for word in words.isEmpty ? ["self"] : words {
      if isStrong { declareStrongCopy(of: word) } else { declareWeakCopy(of: word) }
    }
    return true
  }

  /// Whether the current word is a whole statement, alone or with a list of names.
  ///
  /// Such a macro often has its own semicolon, so a line break may be all that follows it.
  private var standsAlone: Bool {
    let word = cursor.text
    guard !word.hasPrefix("__") else { return false }
    guard cursor.text(ahead: 1) == "(" else {
      let isLikeMacro =
        word.hasPrefix("@") || word.hasPrefix("k") || word.first?.isUppercase == true
      return isLikeMacro && (cursor.text(ahead: 1) == ";" || word.lowercased().hasSuffix("self"))
    }
    var ahead = 2
    while cursor.isWord(ahead: ahead), cursor.text(ahead: ahead + 1) == "," { ahead += 2 }
    if cursor.isWord(ahead: ahead) { ahead += 1 }
    return cursor.text(ahead: ahead) == ")"
  }

  /// The name under which a macro's weak copy is kept. No identifier has a space in it.
  private func weakName(of variable: String) -> Name { Name("weak " + variable) }

  /// The names that macros usually give to a copy, such as `weakSelf` and `selfWeak`.
  private func usualNames(of variable: String, prefix: String) -> [Name] {
    let names = [
      prefix + variable.capitalizedFirst, prefix + variable, "\(prefix)_\(variable)",
      variable + prefix.capitalizedFirst,
    ]
    return names.map(body.builder.name)
  }

  private func declareWeakCopy(of word: String) {
    // In `WS(weakSelf)`, the argument is the name of the copy.
    let isNewName = code.variable(Name(word)) == nil
    let variable = isNewName && !word.hasPrefix("_") ? "self" : word
    guard let original = code.variable(Name(variable)) else { return }
    var names = [weakName(of: variable)] + usualNames(of: variable, prefix: "weak")
    if isNewName { names.append(body.builder.name(word)) }
    let value = code.emit(.read(variable: original))
    for name in names { code.declare(name, as: value, strength: .weak) }
  }

  /// With no weak copy in sight, the new variable has an unknown value, and captures nothing.
  private func declareStrongCopy(of word: String) {
    let weak = code.variable(weakName(of: word)) ?? code.variable(weakName(of: "self"))
    let isOfSelf = word.lowercased().hasSuffix("self")
    let isKnown = isOfSelf || code.variable(weakName(of: word)) != nil
    let value = isKnown ? weak.map { code.emit(.read(variable: $0)) } : nil
    let names = usualNames(of: isOfSelf ? "self" : word, prefix: "strong")
    for name in [body.builder.name(word)] + names { code.declare(name, as: value) }
  }
}

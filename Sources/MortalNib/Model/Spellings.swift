extension Nib.Object {
  /// Evens out the ways in which the formats write one class and one label.
  mutating func normalizeNames() {
    if let label, label.utf8.count > 200 {
      self.label = String(label.unicodeScalars.prefix(50)) + "…"
    }
    guard let name = customClass else { return }
    if role == .firstResponder || name == stockClass || name.isEmpty {
      customClass = nil
      module = nil
    } else if module == nil, let parts = Self.swiftNames(in: name), parts.count > 1 {
      module = parts[0]
      customClass = parts.dropFirst().joined(separator: ".")
    } else if name == "NSFontManager" || name == "NSApplication" {
      traits.insert(.shared)
    }
  }

  /// The module and the types in `App.Screen`, or in its mangled form, `_TtC3App6Screen`.
  private static func swiftNames(in name: String) -> [String]? {
    guard name.hasPrefix("_Tt") else {
      return name.utf8.contains(UInt8(ascii: "."))
        ? name.split(separator: ".").map(String.init) : nil
    }
    // A letter for each type, C for a class, O for an enum and V for a struct, and then the names.
    var rest = name.utf8.dropFirst("_Tt".count).drop(while: "COV".utf8.contains)
    var names: [String] = []
    while !rest.isEmpty {
      let digits = rest.prefix { (UInt8(ascii: "0")...UInt8(ascii: "9")).contains($0) }
      rest = rest[digits.endIndex...]
      guard let length = Int(String(decoding: digits, as: UTF8.self)), length > 0,
        length <= rest.count
      else { return nil }
      names.append(String(decoding: rest.prefix(length), as: UTF8.self))
      rest = rest.dropFirst(length)
    }
    return names
  }
}

extension Nib.Role {
  /// The role of a placeholder that UIKit or a storyboard's compiler names.
  init(placeholder identifier: String?) {
    switch identifier {
    case "IBFilesOwner": self = .owner
    case "IBFirstResponder": self = .firstResponder
    case "UIStoryboardPlaceholder", "NSStoryboardPlaceholder": self = .storyboard
    default: self = .external
    }
  }

  /// The role of a top-level object in an AppKit xib, where placeholders have fixed ids.
  init(appKitID id: String) {
    switch id {
    case "-1": self = .firstResponder
    case "-2": self = .owner
    case "-3": self = .application
    default: self = .object
    }
  }
}

extension Nib.Attribute {
  /// A number as every format gives it: with no fraction if it is whole.
  static func text(of number: Double) -> String {
    Int64(exactly: number).map(String.init) ?? String(number)
  }
}

extension String {
  /// The text with its first letter in upper case, as in a setter's or a class's name.
  var capitalizedFirst: String { prefix(1).uppercased() + dropFirst() }
}

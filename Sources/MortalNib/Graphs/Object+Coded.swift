extension Nib.Object {
  /// Set in a window template's `NSWTFlags` when closing must not release it.
  private static let survivesClosing = 0x4000_0000

  /// Describes an encoded object, seeing through the classes that only stand for others.
  init(_ coded: Coded, id: String) {
    self.init(id: id, stockClass: Self.runtimeName(of: coded.className), line: coded.line)
    switch stockClass {
    case "UIClassSwapper", "NSClassSwapper":
      let prefix = stockClass.prefix(2)
      customClass = coded["\(prefix)ClassName"].string
      stockClass = Self.runtimeName(of: coded["\(prefix)OriginalClassName"].string ?? "NSObject")
    case "NSCustomObject":
      stockClass = "NSObject"
      customClass = coded["NSClassName"].string
    case "NSCustomView":
      stockClass = "NSView"
      customClass = coded["NSClassName"].string
    case "NSWindowTemplate":
      stockClass = "NSWindow"
      customClass = coded["NSWindowClass"].string
      if (coded["NSWTFlags"].int ?? 0) & Self.survivesClosing == 0 { traits = .releasedWhenClosed }
    case "UIProxyObject", "IBProxyObject", "NSNibExternalObjectPlaceholder":
      let name =
        coded["UIProxiedObjectIdentifier"].string ?? coded["IBProxiedObjectIdentifier"].string
        ?? coded["NSExternalObjectPlaceholderIdentifier"].string
      stockClass = "NSObject"
      role = Nib.Role(placeholder: name)
      if role == .external { identifier = name }
      return
    default: break
    }
    if stockClass == "UICustomObject" { stockClass = "NSObject" }
    if stockClass == "NSMenu", coded["NSName"].string == "_NSMainMenu" { traits = .mainMenu }
    if stockClass == "NSUserDefaultsController", coded["NSSharedInstance"].bool == true {
      traits = .shared
    }
    identifier = coded.fields.first { Self.isIdentifier($0.key) }?.value.string
  }

  private static func isIdentifier(_ key: String) -> Bool {
    switch key {
    case "UIStoryboardIdentifier", "explicitStoryboardIdentifier", "UIReuseIdentifier",
      "IBUIReuseIdentifier", "NSIdentifier", "NSReuseIdentifierKey":
      true
    default: false
    }
  }

  /// The editor has a class of its own for many of the frameworks', as in `IBUIButton`.
  private static func runtimeName(of name: String) -> String {
    let isEditors = name.hasPrefix("IB") && name.dropFirst(2).prefix(3).allSatisfy(\.isUppercase)
    return isEditors ? String(name.dropFirst(2)) : name
  }
}

extension Nib.Attribute {
  private static let geometry = [
    "NS.pointval": "point", "NS.sizeval": "size", "NS.rectval": "rect",
  ]

  /// An attribute with an encoded value, whose type is worked out unless the file states it.
  init(keyPath: String, _ value: Coded, type stated: String?) {
    let (type, text) = Self.describe(value)
    let isNumberForBoolean = stated == "boolean" && type == "number"
    self.init(
      keyPath: keyPath, type: stated ?? type, value: isNumberForBoolean ? String(text != "0") : text
    )
  }

  private static func describe(_ value: Coded) -> (type: String, text: String?) {
    if value.isNull { return ("nil", nil) }
    if let truth = value.bool { return ("boolean", String(truth)) }
    if let number = value.double { return ("number", text(of: number)) }
    if let string = value.string { return ("string", string) }
    for (key, field) in value.fields {
      if let type = geometry[key] { return (type, field.string) }
    }
    if let location = value["NS.rangeval.location"].int {
      return ("range", "{\(location), \(value["NS.rangeval.length"].int ?? 0)}")
    }
    if value.className.hasSuffix("Color") {
      return (
        "color",
        value["NSColorName"].string ?? value["UISystemColorName"].string
          ?? value["UIDynamicCatalogName"].string
      )
    }
    let image = value["NSResourceName"].string ?? value["UIResourceName"].string
    return (image == nil ? "object" : "image", image)
  }
}

import MortalXML

/// Reads the xibs of Xcode 5 and later, and all storyboards: XML whose root is `<document>`.
struct DocumentReader {
  /// What an open element is, which decides what its children mean.
  enum Place {
    case outside, topLevel, object, detail, connections, ignored
  }

  struct Frame {
    let tag: XMLReader.Tag
    var place: Place
    /// The element's object, or the nearest one around it.
    var object: Int?
    var hasChildren = false
  }

  var xml: XMLReader
  var builder: NibBuilder
  var stockClasses: StockClasses
  var open: [Frame]
  var positions: [String: Int] = [:]
  /// Connections wait for the end, as they may name an object that comes later.
  var links: [(tag: XMLReader.Tag, source: Int)] = []

  /// Reads on from the root, which `xml` has just passed.
  static func read(_ xml: consuming XMLReader, root: XMLReader.Tag) throws -> Nib {
    guard let runtime = xml.attribute("targetRuntime", of: root) else {
      throw NibError(
        .notANib, "this is not a xib or a storyboard: <document> has no targetRuntime",
        line: root.line)
    }
    let platform = platform(of: runtime)

    var reader = DocumentReader(
      xml: xml, builder: NibBuilder(format: .xib, platform: platform),
      stockClasses: StockClasses(platform: platform), open: [Frame(tag: root, place: .outside)])
    try reader.readElements()
    reader.resolveLinks()
    reader.describeScenes(root: root)
    return try reader.builder.finish()
  }

  private static func platform(of runtime: String) -> Nib.Platform {
    let prefixes: KeyValuePairs<String, Nib.Platform> = [
      "iOS": .iOS, "MacOSX": .macOS, "AppleTV": .tvOS, "watchKit": .watchOS,
    ]
    return prefixes.first { runtime.hasPrefix($0.key) }?.value
      ?? Nib.Platform(description: runtime.lowercased())
  }

  private mutating func readElements() throws(XMLError) {
    while let step = try xml.step() {
      switch step {
      case .start(let tag):
        try xml.refuseText(above: tag.line)
        open[open.count - 1].hasChildren = true
        try enter(tag)
      case .end:
        if open.removeLast().hasChildren { try xml.refuseText(above: xml.line) }
      }
    }
  }

  private mutating func enter(_ tag: XMLReader.Tag) throws(XMLError) {
    let around = open[open.count - 1].place
    var frame = Frame(tag: tag, place: .ignored, object: open[open.count - 1].object)
    switch around {
    case .ignored: break
    case .outside:
      frame.place = tag.name == "objects" ? .topLevel : .outside
      if tag.name == "scenes" { builder.nib.format = .storyboard }
      if tag.name == "scene" { builder.nib.scenes.append(Nib.Scene()) }
    case .connections:
      if let source = frame.object { links.append((tag, source)) }
    case .object, .detail, .topLevel:
      if tag.name == "connections" {
        (frame.place, frame.object) = (.connections, around == .topLevel ? nil : openObject())
      } else if tag.name == "userDefinedRuntimeAttribute" {
        let attribute = try readAttribute(tag)
        if let object = frame.object { builder[object].attributes.append(attribute) }
        return
      } else if isObject(tag) {
        (frame.place, frame.object) = (.object, addObject(tag, parent: frame.object))
      } else {
        frame.place = .detail
      }
    }
    open.append(frame)
  }

  /// An object has an id, unless it was written by hand or by an Xcode that we do not know.
  private func isObject(_ tag: XMLReader.Tag) -> Bool {
    let around = open[open.count - 1]
    return around.place == .topLevel || around.tag.name == "subviews"
      || xml.attribute("id", of: tag) != nil
  }

  /// The object of the innermost element, which having connections makes one in any case.
  private mutating func openObject() -> Int? {
    var frame = open.removeLast()
    if frame.place == .detail {
      (frame.place, frame.object) = (.object, addObject(frame.tag, parent: frame.object))
    }
    open.append(frame)
    return frame.object
  }

  private mutating func resolveLinks() {
    for (tag, source) in links {
      let kind = Nib.Connection.Kind(description: tag.name)
      let (label, detail) = words(of: tag, kind: kind)
      let id = xml.attribute("destination", of: tag) ?? xml.attribute("target", of: tag)
      let destination =
        id.map { positions[$0] } ?? (kind == .action ? builder.requireFirstResponder() : nil)
      builder.connect(
        kind, label ?? "", from: source, to: destination.map { [$0] }, detail: detail,
        line: tag.line, missing: id.map { "an id, '\($0)'," } ?? "an object")
    }
  }

  private func words(of tag: XMLReader.Tag, kind: Nib.Connection.Kind) -> (
    label: String?, detail: String?
  ) {
    func value(_ name: StaticString) -> String? { xml.attribute(name, of: tag) }
    return switch kind {
    case .action: (value("selector"), value("eventType"))
    case .binding: (value("name"), value("keyPath"))
    case .segue: (value("identifier") ?? value("relationship"), value("kind"))
    default: (value("property"), nil)
    }
  }

  private mutating func describeScenes(root: XMLReader.Tag) {
    let initialID = xml.attribute("initialViewController", of: root)
    let initial = initialID.flatMap { positions[$0] }
    if let initialID, initial == nil {
      builder.warn(
        .missingObject, "the initial controller has an id, '\(initialID)', that does not exist",
        line: root.line)
    }
    // watchOS marks no controller: it is the first object of its scene.
    for object in builder.nib.objects where object.parent == nil {
      guard let scene = object.scene, builder.nib.scenes[scene].controller == nil,
        object.role == .object || object.role == .sceneReference
      else { continue }
      builder.nib.scenes[scene].controller = object.index
    }
    var identifiers: Set<String> = []
    for (number, scene) in builder.nib.scenes.enumerated() {
      guard let controller = scene.controller else { continue }
      builder.nib.scenes[number].isInitial = controller == initial
      builder.nib.scenes[number].identifier = builder[controller].identifier
      if builder[controller].role == .object, let name = builder[controller].identifier,
        !identifiers.insert(name).inserted
      {
        builder.warn(
          .damaged, "an earlier scene has the storyboard identifier '\(name)' too",
          line: builder[controller].line)
      }
    }
  }
}

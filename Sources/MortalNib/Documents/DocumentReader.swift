import MortalXML

/// Reads the xibs of Xcode 5 and later, and all storyboards: XML whose root is `<document>`.
struct DocumentReader {
  /// What an open element is, which decides what its children mean.
  private enum ElementKind {
    /// An element around the objects, such as `<scenes>`.
    case outside
    /// `<objects>`, whose children are top-level objects.
    case topLevel
    case object
    /// A part of an object that is no object itself, such as `<subviews>` or `<rect>`.
    case detail
    case connections
    /// A connection, or an element inside one.
    case ignored
  }

  private struct Frame {
    let tag: XMLReader.Tag
    var kind: ElementKind
    /// The element's object, or the nearest one around it.
    var object: Int?
    var hasChildren = false
  }

  private var xml: XMLReader
  private var builder: NibBuilder
  private var stockClasses: StockClasses
  private var open: [Frame]
  /// The position of each object, by its id.
  private var positions: [String: Int] = [:]
  /// Connections wait for the end, as they may name an object that comes later.
  private var links: [(tag: XMLReader.Tag, source: Int)] = []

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
      stockClasses: StockClasses(platform: platform), open: [Frame(tag: root, kind: .outside)])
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
    let around = open[open.count - 1].kind
    var frame = Frame(tag: tag, kind: .ignored, object: open[open.count - 1].object)
    switch around {
    case .ignored: break
    case .outside:
      frame.kind = tag.name == "objects" ? .topLevel : .outside
      if tag.name == "scenes" { builder.nib.format = .storyboard }
      if tag.name == "scene" { builder.nib.scenes.append(Nib.Scene()) }
    case .connections:
      if let source = frame.object { links.append((tag, source)) }
    case .object, .detail, .topLevel:
      if tag.name == "connections" {
        frame.kind = .connections
        frame.object = around == .topLevel ? nil : openObject()
      } else if tag.name == "userDefinedRuntimeAttribute" {
        let attribute = try readAttribute(tag)
        if let object = frame.object { builder[object].attributes.append(attribute) }
        return
      } else if isObject(tag) {
        frame.kind = .object
        frame.object = addObject(tag, parent: frame.object)
      } else {
        frame.kind = .detail
      }
    }
    open.append(frame)
  }

  /// An object has an id, unless it was written by hand or by an Xcode that we do not know.
  private func isObject(_ tag: XMLReader.Tag) -> Bool {
    let around = open[open.count - 1]
    return around.kind == .topLevel || around.tag.name == "subviews"
      || xml.attribute("id", of: tag) != nil
  }

  /// The object of the innermost element. An element that has connections is an object, even if it
  /// has no id.
  private mutating func openObject() -> Int? {
    var frame = open.removeLast()
    if frame.kind == .detail {
      frame.kind = .object
      frame.object = addObject(frame.tag, parent: frame.object)
    }
    open.append(frame)
    return frame.object
  }

  private mutating func resolveLinks() {
    for (tag, source) in links {
      let kind = Nib.Connection.Kind(description: tag.name)
      let (label, detail) = words(of: tag, kind: kind)
      let id = xml.attribute("destination", of: tag) ?? xml.attribute("target", of: tag)
      var destination = id.flatMap { positions[$0] }
      if id == nil, kind == .action { destination = builder.requireFirstResponder() }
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

// MARK: Objects

extension DocumentReader {
  /// Adds the object of an element that lies directly in the innermost open one.
  private mutating func addObject(_ tag: XMLReader.Tag, parent: Int?) -> Int {
    var object = Nib.Object(id: uniqueID(of: tag), stockClass: stockClasses.name(of: tag.name))
    object.parent = parent
    object.line = tag.line
    object.label = xml.attribute("userLabel", of: tag)
    object.customClass = xml.attribute("customClass", of: tag)
    if object.customClass != nil { object.module = xml.attribute("customModule", of: tag) }
    object.identifier =
      xml.attribute("storyboardIdentifier", of: tag) ?? xml.attribute("reuseIdentifier", of: tag)
      ?? xml.attribute("identifier", of: tag)
    if builder.nib.platform == .macOS { object.traits = traits(of: tag) }
    if isInactive(tag) { object.traits.insert(.inactive) }
    if let parent {
      object.isPrototype = isPrototype(tag)
      // AppKit gives a cell view with no identifier that of its column.
      if object.isPrototype, object.identifier == nil, builder.nib.platform == .macOS {
        object.identifier = builder[parent].identifier
      }
    } else {
      describeTopLevel(&object, tag)
    }
    return builder.add(object)
  }

  private mutating func uniqueID(of tag: XMLReader.Tag) -> String {
    let index = builder.nib.objects.count
    var id = xml.attribute("id", of: tag) ?? "~\(index)"
    while let first = positions[id] {
      let message = "the id '\(id)' is already used on line \(builder[first].line ?? 1)"
      builder.warn(.damaged, message + "; connections lead to that object", line: tag.line)
      id += "~\(index)"
    }
    positions[id] = index
    return id
  }

  private mutating func describeTopLevel(_ object: inout Nib.Object, _ tag: XMLReader.Tag) {
    let member = xml.attribute("sceneMemberID", of: tag)
    object.scene = builder.nib.scenes.indices.last
    if let scene = object.scene, member == "viewController" {
      builder.nib.scenes[scene].controller = builder.nib.objects.count
    }
    switch tag.name {
    case _ where member == "firstResponder": object.role = .firstResponder
    case "exit": object.role = .exit
    case "placeholder":
      let identifier = xml.attribute("placeholderIdentifier", of: tag)
      object.role = Nib.Role(placeholder: identifier)
      if object.role == .external { object.identifier = identifier }
    case "viewControllerPlaceholder", "controllerPlaceholder":
      object.role = .sceneReference
      object.label = object.label ?? xml.attribute("storyboardName", of: tag)
      object.referencedNames = [
        xml.attribute("storyboardName", of: tag), xml.attribute("referencedIdentifier", of: tag),
      ].compactMap(\.self)
    case "customObject" where builder.nib.platform == .macOS:
      object.role = Nib.Role(appKitID: object.id)
    default: break
    }
  }

  private func isPrototype(_ tag: XMLReader.Tag) -> Bool {
    switch open[open.count - 1].tag.name {
    case "prototypes", "prototypeCellViews": true
    // A table's sections and AppKit's matrices have <cells> too, which are made at once.
    case "cells": open[open.count - 2].tag.name == "collectionView"
    case "collectionView": tag.name == "collectionReusableView"
    case "items": tag.name == "tableRow"
    default: false
    }
  }

  private func traits(of tag: XMLReader.Tag) -> Nib.Traits {
    func value(_ name: StaticString) -> String? { xml.attribute(name, of: tag) }
    switch tag.name {
    case "window":
      let visibility: Nib.Traits = value("visibleAtLaunch") == "NO" ? [] : .visibleAtLaunch
      return visibility.union(value("releasedWhenClosed") == "NO" ? [] : .releasedWhenClosed)
    case "menu": return value("systemMenu") == "main" ? .mainMenu : []
    case "userDefaultsController": return value("representsSharedInstance") == "YES" ? .shared : []
    default: return []
    }
  }

  private func isInactive(_ tag: XMLReader.Tag) -> Bool {
    xml.attribute("hidden", of: tag) == "YES" || xml.attribute("enabled", of: tag) == "NO"
      || xml.attribute("userInteractionEnabled", of: tag) == "NO"
  }
}

// MARK: Runtime attributes

extension DocumentReader {
  /// Reads a runtime attribute to its end. The value is an XML attribute, or else an element.
  private mutating func readAttribute(_ tag: XMLReader.Tag) throws(XMLError) -> Nib.Attribute {
    let type = xml.attribute("type", of: tag) ?? "string"
    var value = xml.attribute("value", of: tag)
    var depth = 1
    var isText = false
    while depth > 0, let step = try xml.step() {
      switch step {
      case .start(let inner):
        depth += 1
        isText = depth == 2 && (inner.name == "string" || inner.name == "mutableString")
        if depth == 2 { value = text(of: inner) }
      case .end:
        depth -= 1
        if isText {
          value = xml.lastText
          isText = false
        }
      }
    }
    if type == "boolean" { value = String(value == "YES") }
    if type == "number" { value = value.flatMap(Double.init).map(Nib.Attribute.text) }
    return Nib.Attribute(keyPath: xml.attribute("keyPath", of: tag) ?? "", type: type, value: value)
  }

  private func text(of tag: XMLReader.Tag) -> String? {
    func value(_ name: StaticString) -> String? { xml.attribute(name, of: tag) }
    func pair(_ first: StaticString, _ second: StaticString) -> String {
      let numbers = [first, second].map {
        Nib.Attribute.text(of: value($0).flatMap(Double.init) ?? 0)
      }
      return "{\(numbers[0]), \(numbers[1])}"
    }
    return switch tag.name {
    case "point": pair("x", "y")
    case "size": pair("width", "height")
    case "rect": "{\(pair("x", "y")), \(pair("width", "height"))}"
    case "range": pair("location", "length")
    default:
      value("value") ?? value("name") ?? value("systemColor") ?? value("cocoaTouchSystemColor")
    }
  }
}

import MortalArchive
import MortalSystem

/// A compiled nib, with what it says of the other nibs in its storyboard.
struct CompiledNib {
  /// A controller whose view is in another nib.
  struct ViewLink {
    let nibName: String
    /// The id of the controller, which is that nib's owner.
    let controller: String
    /// The ids of the objects that its placeholders stand for.
    let externalObjects: [String: String]
  }

  /// How deeply nibs may lie inside nibs. A prototype cell within a prototype cell is two.
  static let deepestEmbedding = 8

  var nib: Nib
  var viewLinks: [ViewLink] = []

  init(_ nib: Nib) { self.nib = nib }

  private init(_ archive: ObjectArchive, format: Nib.Format, depth: Int) throws(NibError) {
    var graph: GraphBuilder
    if archive.root["IB.objectdata"].number != nil {
      graph = AppKitGraph.read(archive.root["IB.objectdata"], format: format)
    } else if archive.root["UINibTopLevelObjectsKey"].number != nil {
      graph = UIKitGraph.read(archive.root, format: format)
    } else {
      try archive.budget.check()
      throw NibError(
        .notANib, "this archive holds no nib: it has neither AppKit's objects nor UIKit's")
    }
    for coded in archive.entries.indices.map({ archive[$0] }) {
      guard let index = graph.position(of: coded) else { continue }
      if coded.className.hasSuffix("SegueTemplate") { Self.addSegue(coded, at: index, to: &graph) }
      guard let name = coded["UINibName"].string ?? coded["NSNibName"].string else { continue }
      let table = coded.fields.first { $0.key.hasSuffix("ExternalObjectsTableForViewLoading") }
      let externals = (table?.value.entries ?? []).compactMap { key, object in
        graph.position(of: object).map { (key, graph.builder[$0].id) }
      }
      viewLinks.append(
        ViewLink(
          nibName: name, controller: graph.builder[index].id,
          externalObjects: Dictionary(externals) { first, _ in first }))
    }
    Self.markScene(in: &graph.builder)
    graph.builder.nib.embedded = try Self.embeddedNibs(in: archive, depth: depth)
    try archive.budget.check()
    nib = try graph.builder.finish()
  }

  /// The nib of a scene is owned by the storyboard, which has an outlet for the controller.
  private static func markScene(in builder: inout NibBuilder) {
    let outlet = builder.nib.connections.first {
      builder[$0.source].role == .owner
        && ["sceneViewController", "sceneController"].contains($0.label)
    }
    guard let outlet else { return }
    builder[outlet.source].role = .storyboard
    builder.nib.scenes = [
      Nib.Scene(identifier: builder[outlet.destination].identifier, controller: outlet.destination)
    ]
    for index in builder.nib.objects.indices { builder[index].scene = 0 }
  }

  /// The compiler turns a segue into an object of its controller, which names the scene to show.
  private static func addSegue(_ template: Coded, at index: Int, to graph: inout GraphBuilder) {
    // UIKit and AppKit spell the keys differently.
    let fields = template.fields.map { (key: $0.key.lowercased(), value: $0.value) }
    let target = fields.first { $0.key.hasSuffix("controlleridentifier") }?.value.string
    let name = fields.first { ["uiidentifier", "identifier"].contains($0.key) }?.value.string
    // As in UIStoryboardShowSegueTemplate.
    let kind = template.className.dropFirst("UIStoryboard".count).dropLast("SegueTemplate".count)
    let placeholder = Nib.Object(
      id: graph.builder[index].id + "-destination",
      role: kind == "Unwind" ? .exit : .sceneReference,
      stockClass: "NSObject", identifier: target)
    let destination = graph.builder.add(placeholder)
    graph.builder.connect(
      .segue, name ?? "", from: graph.builder[index].parent ?? index,
      to: [destination], detail: kind.isEmpty ? nil : kind.prefix(1).lowercased() + kind.dropFirst()
    )
  }

  private static func embeddedNibs(in archive: ObjectArchive, depth: Int) throws(NibError) -> [Nib
    .Embedded]
  {
    let all = archive.entries.indices.map { archive[$0] }
    let nibs = all.filter { $0.className == "UINib" || $0.className == "NSNib" }
    guard !nibs.isEmpty else { return [] }
    guard depth < deepestEmbedding else {
      throw NibError(.tooLarge, "nibs lie more than \(deepestEmbedding) deep inside each other")
    }
    let named = all.filter { $0.className.hasSuffix("Dictionary") }.flatMap(\.entries)
    let identifiers = Dictionary(named.map { ($0.value.number, $0.key) }) { first, _ in first }
    var embedded: [Nib.Embedded] = []
    for coded in nibs {
      guard let bytes = coded["archiveData"].bytes ?? coded["NSNibFileData"].bytes,
        archive.budget.spend(bytes.count)
      else { continue }
      let identifier = identifiers[coded.number]
      do {
        let inner = try read(
          Array(bytes), budget: archive.budget, depth: depth + 1)
        embedded.append(Nib.Embedded(identifier: identifier, nib: inner.nib))
      } catch {
        guard depth == 0, error.code != .tooLarge else { throw error }
        throw NibError(.damaged, "in the embedded nib '\(identifier ?? "")': \(error)")
      }
    }
    return embedded
  }
}

// MARK: Formats

extension CompiledNib {
  /// Whether `bytes` begin as the format that nibs had before Mac OS X 10.2, in either byte order.
  static func isTypedStream(_ bytes: [UInt8]) -> Bool {
    ["typedstream", "streamtyped"].contains { bytes.dropFirst(2).starts(with: $0.utf8) }
  }

  /// - Parameter depth: How many nibs this one is embedded in.
  static func read(_ bytes: [UInt8], budget: WorkBudget, depth: Int) throws(NibError)
    -> CompiledNib
  {
    if bytes.starts(with: NIBArchiveReader.signature) {
      return try CompiledNib(
        NIBArchiveReader.read(bytes, budget: budget), format: .nibArchive, depth: depth)
    }
    guard bytes.starts(with: "bplist".utf8) || bytes.mayOpen(with: "<") else {
      throw refusal(of: bytes)
    }
    let document: ArchiveDocument
    do {
      document = try ArchiveDocument(bytes: bytes)
    } catch {
      let code: NibError.Code =
        switch error.code {
        case .notAnArchive: .notANib
        case .tooLarge: .tooLarge
        default: .damaged
        }
      throw NibError(code, error.description)
    }
    return try CompiledNib(
      KeyedNibReader.read(document, budget: budget),
      format: document.format == .xml ? .keyedXML : .keyedBinary, depth: depth)
  }

  private static func refusal(of bytes: [UInt8]) -> NibError {
    if isTypedStream(bytes) {
      let cure = "open it in Xcode 3 or 4 and save it as a xib or a keyed nib"
      return NibError(.typedStream, "this nib is a typedstream, which is not read; \(cure)")
    }
    if NIBArchiveReader.signature.starts(with: bytes) || "bplist".utf8.starts(with: bytes) {
      return NibError(.damaged, "the file is truncated", offset: bytes.count)
    }
    return NibError(
      .notANib,
      "this is not a xib, a storyboard or a nib: it is not XML, a NIBArchive or a keyed archive")
  }
}

import MortalArchive
import Observation
import TestSupport
import Testing

/// Models with observers, wrappers, subclasses and sets of objects, of which a seed makes one.
@Suite struct RandomModelTests {
  /// What an object's equality depends on.
  enum Equality: Int, CaseIterable {
    case identity, number
    /// A reference, which a load sets after it has made the objects.
    case partner
    /// A property that is not archived.
    case session
  }

  @Archivable class Part: Hashable {
    let number: Int
    let equality: Equality
    let fixed: Set<Part>
    var partner: Part? { didSet { partner?.admirers.append(self) } }
    var admirers: [Part] = [] { willSet { edits += 1 } }
    weak var watched: Part? { didSet { watched?.edits += 10 } }
    var loose: Set<Part> = [] { didSet { for part in loose { part.edits += 100 } } }
    var scores: [Part: Int] = [:]
    var edits = 0
    @Doubling var doubled = 1 { didSet { edits += 1 } }
    @InBox var boxed: [Part] = [] { didSet { boxed.first?.edits += 1 } }
    var panel: Panel?
    @NotArchived var session = 0

    init(number: Int, equality: Equality, fixed: Set<Part>) {
      self.number = number
      self.equality = equality
      self.fixed = fixed
    }

    private var key: Int {
      switch equality {
      case .identity: ObjectIdentifier(self).hashValue
      case .number: number
      case .partner: partner?.number ?? -1
      case .session: session
      }
    }

    static func == (left: Part, right: Part) -> Bool {
      left.equality == right.equality && left.key == right.key
    }

    func hash(into hasher: inout Hasher) { hasher.combine(key) }
  }

  @Archivable final class CountingPart: Part {
    @Undoable var spare: Part? = nil
    override var scores: [Part: Int] { didSet { edits += scores.count } }
    override var edits: Int { didSet { spare?.admirers.append(self) } }
  }

  @Archivable final class OpaquePart: Part {
    @Reversed var queue: [Part] = [] { didSet { queue.first?.admirers.append(self) } }
  }

  @Archivable @Observable final class Panel {
    var title = "" { didSet { part?.edits += 1 } }
    var part: Part? { didSet { title += "!" } }
  }

  private struct Model {
    var parts: [Part] = []
    /// Whether any object is equal by something that a load cannot set in time.
    var isRisky = false

    init(seed: Int) {
      var generator = SeededGenerator(seed: seed)
      let equalities = Equality.allCases.prefix(1 + seed % Equality.allCases.count)
      func some() -> [Part] {
        (0..<generator.number(below: 3)).compactMap { _ in parts.randomElement(using: &generator) }
      }
      for number in 0..<2 + generator.number(below: 8) {
        let equality = equalities[generator.number(below: equalities.count)]
        let fixed = Set(some())
        let part =
          switch generator.number(below: 4) {
          case 0: CountingPart(number: number, equality: equality, fixed: fixed)
          case 1: OpaquePart(number: number, equality: equality, fixed: fixed)
          default: Part(number: number, equality: equality, fixed: fixed)
          }
        part.session = number
        part.partner = some().first
        parts.append(part)
        isRisky = isRisky || equality == .partner || equality == .session
      }
      for part in parts {
        part.watched = some().first
        part.loose = Set(some())
        for other in some() { part.scores[other] = other.number }
        part.doubled = part.number
        part.boxed = some()
        part.panel = Panel()
        part.panel?.part = some().first
        (part as? OpaquePart)?.queue = some()
      }
      // An observer of these changes another object, so they are set last and may not chain.
      for case let part as CountingPart in parts {
        part.spare = some().first { !($0 is CountingPart) }
      }
    }
  }

  /// The graph as text, made without the archive's code. A number stands for one very object.
  private func outline(_ parts: [Part]) -> [String] {
    func name(_ part: Part?) -> String {
      part.map { parts[$0.number] === $0 ? "\($0.number)" : "a copy" } ?? "nil"
    }
    func names(_ set: Set<Part>) -> [String] {
      set.map { set.contains($0) ? name($0) : "lost in its set" }.sorted()
    }
    return parts.map { part in
      let references = [
        part.partner, part.watched, part.panel?.part, (part as? CountingPart)?.spare,
      ]
      let lists = [part.admirers, part.boxed, (part as? OpaquePart)?.queue ?? []]
      let texts = [
        references.map(name), names(part.fixed), names(part.loose),
        part.scores.keys.map { "\(name($0)) \(part.scores[$0] ?? -1)" }.sorted(),
        ["\(type(of: part))", "\(part.edits)", "\(part.doubled)", part.panel?.title ?? ""],
      ]
      return "\(texts + lists.map { $0.map(name) })"
    }
  }

  @Test func `either the save throws, or the loaded graph equals the saved one`() throws {
    var refusedCount = 0
    var riskyLoadCount = 0
    for seed in seeds(120, inDebug: 40) {
      let model = Model(seed: seed)
      defer { Archive.dismantle(model.parts) }
      let expected = outline(model.parts)
      guard let data = try? Archive.encode(model.parts, format: bothFormats[seed / 4 % 2]) else {
        #expect(model.isRisky, "seed \(seed)")
        refusedCount += 1
        continue
      }
      let copy = try Archive.decode([Part].self, from: data)
      #expect(outline(copy) == expected, "seed \(seed)")
      #expect(outline(model.parts) == expected, "seed \(seed)")
      if model.isRisky { riskyLoadCount += 1 }
      Archive.dismantle(copy)
    }
    #expect(refusedCount > 0 && riskyLoadCount > 0)
  }
}

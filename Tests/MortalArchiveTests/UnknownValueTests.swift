import Foundation
import MortalArchive
import TestSupport
import Testing

/// The structs, cases and subclasses of a newer version, in the hands of an older one.
@Suite struct UnknownValueTests {
  enum New {
    @Archivable struct Item: Hashable {
      var title = ""
      var quantity = 0
    }

    struct Row: Codable, Equatable {
      var id = 0
      var title = ""
      var quantity = 0
    }

    @Archivable enum State: Equatable {
      case open
      case shared(with: [String])
      case closed(reason: String = "")
    }

    enum Level: Int { case low, high, urgent }

    @Archivable(name: "Basket") final class Basket {
      var item = Item(title: "tea", quantity: 1)
      var items = [Item(title: "milk", quantity: 2), Item(title: "eggs", quantity: 3)]
      var rows = [Row(id: 1, title: "a", quantity: 4), Row(id: 2, title: "a", quantity: 5)]
      var done: [Row] = []
      var shelves = [
        "top": Set([Item(title: "jam", quantity: 6), Item(title: "oil", quantity: 7)])
      ]
      var states = [State.shared(with: ["Ann"]), .open, .closed(reason: "done")]
      var level = Level.urgent
      var count = 2
      var shapes: [Shape] = [Star()]
    }

    @Archivable(name: "Shape") class Shape { var name = "" }
    @Archivable(name: "Star") final class Star: Shape { var points = 0 }
  }

  enum Old {
    @Archivable struct Item: Hashable { var title = "" }

    struct Row: Codable {
      var id = 0
      var title = ""
    }

    @Archivable enum State {
      case open, closed
      @ArchiveFallback case other
    }

    @Archivable enum Level: Int {
      @ArchiveFallback case low
      case high
    }

    @Archivable(name: "Basket") final class Basket {
      var item = Item()
      var items: [Item] = []
      var rows: [Row] = []
      var done: [Row] = []
      var shelves: [String: Set<Item>] = [:]
      var states: [State] = []
      var level = Level.high
      var count = 0
      var shapes: [Shape] = []
    }

    @Archivable(name: "Shape") class Shape { var name = "" }
    @Archivable @ArchiveFallback final class OtherShape: Shape {}
  }

  private func edited(_ edit: (Old.Basket) -> Void) throws -> New.Basket {
    let basket = New.Basket()
    (basket.shapes[0] as? New.Star)?.points = 5
    let data = try Archive.encode(basket, format: .xml)
    // The older program has no class of this name at all.
    let hidden = String(decoding: data, as: UTF8.self).replacing(">Star<", with: ">Comet<")
    let old = try Archive.decode(Old.Basket.self, from: Data(hidden.utf8))
    edit(old)
    let saved = try xmlText(of: old).replacing(">Comet<", with: ">Star<")
    return try Archive.decode(New.Basket.self, from: Data(saved.utf8))
  }

  @Test func `values that are left alone keep all that they had`() throws {
    let original = New.Basket()
    (original.shapes[0] as? New.Star)?.points = 5
    #expect(try Archive.encode(edited { _ in }) == Archive.encode(original))
  }

  @Test func `an unknown case or class loads as the fallback`() throws {
    let copy = try edited { old in
      #expect(old.states == [.other, .open, .closed] && old.level == .low)
      #expect(old.shapes[0] is Old.OtherShape)
      old.shapes[0].name = "renamed"
    }
    #expect(copy.shapes[0].name == "renamed" && (copy.shapes[0] as? New.Star)?.points == 5)
  }

  @Test func `a fallback case that is replaced is gone, and a plain number is no case`() throws {
    let replaced = try edited { old in
      old.level = .high
      old.states[0] = .open
    }
    #expect(replaced.level == .high && replaced.states == [.open, .open, .closed(reason: "done")])
    let counted = try edited { $0.count = 0 }
    #expect(counted.count == 0 && counted.level == .urgent)
  }

  @Test func `a struct in a property keeps its keys when it is edited`() throws {
    #expect(try edited { $0.item.title = "coffee" }.item == New.Item(title: "coffee", quantity: 1))
  }

  @Test func `elements keep their keys when others are moved, added or removed`() throws {
    #expect(try edited { $0.items.reverse() }.items.map(\.quantity) == [3, 2])
    #expect(try edited { $0.items.removeFirst() }.items.map(\.quantity) == [3])
    #expect(try edited { $0.items.insert(Old.Item(), at: 0) }.items.map(\.quantity) == [0, 2, 3])
    let shelves = try edited { $0.shelves["top"]?.remove(Old.Item(title: "jam")) }.shelves
    #expect(shelves == ["top": [New.Item(title: "oil", quantity: 7)]])
  }

  @Test func `an element with an id keeps its keys when it is edited`() throws {
    let copy = try edited { old in
      old.rows.removeFirst()
      old.rows[0].title = "b"
    }
    #expect(copy.rows == [New.Row(id: 2, title: "b", quantity: 5)])
  }

  @Test func `a struct that moves takes its keys with it`() throws {
    let shelved = try edited { $0.shelves["new"] = [$0.items.removeFirst()] }
    #expect(shelved.shelves["new"] == [New.Item(title: "milk", quantity: 2)])
    let renamed = try edited { $0.shelves["low"] = $0.shelves.removeValue(forKey: "top") }
    #expect(renamed.shelves["low"] == New.Basket().shelves["top"])
    let swapped = try edited { old in
      let item = old.item
      old.item = old.items[0]
      old.items[0] = item
    }
    #expect(swapped.item.quantity == 2 && swapped.items.map(\.quantity) == [1, 3])
  }

  @Test func `a struct with an id takes its keys with it when it moves and is edited`() throws {
    let copy = try edited { old in
      old.done = [old.rows.removeLast()]
      old.done[0].title = "b"
    }
    #expect(copy.done == [New.Row(id: 2, title: "b", quantity: 5)])
  }

  @Test func `an edited element with no id is refused`() throws {
    let error = try failure { try edited { $0.items[0].title = "cream" } }
    #expect(error.code == .unknownKey && error.path == "items")
    #expect(error.message.contains("'quantity'"))
  }

  @Test func `of two elements that look alike, neither is guessed to be the one that is left`()
    throws
  {
    let url = Workspace.newFolder().appending(path: "items")
    try Archive.save([New.Item(quantity: 1), New.Item(quantity: 2)], to: url)
    let old = try Archive.load([Old.Item].self, from: url)
    #expect(try failure { try Archive.save([old[1]], to: url) }.code == .unknownKey)
    #expect(try Archive.load([New.Item].self, from: url).count == 2)
  }

  @Test func `a struct at the root keeps its keys with its file`() async throws {
    let url = Workspace.newFolder().appending(path: "item")
    try Archive.save(New.Item(title: "tea", quantity: 3), to: url)
    let store = try ArchiveStore(Old.Item.self, at: url)
    var item = try await store.load()
    item.title = "coffee"
    try await store.save(item)
    #expect(try Archive.load(New.Item.self, from: url) == New.Item(title: "coffee", quantity: 3))
    try Archive.save(Optional(item), to: url)
    #expect(try Archive.load(New.Item.self, from: url).quantity == 3)
  }

  @Archivable @RetiredKeys("quantity") struct TidyItem { var title = "" }

  struct Versioned: Codable {
    var title = ""

    func encode(to encoder: any Encoder) throws {
      try ["title": title, "version": "2"].encode(to: encoder)
    }
  }

  @Test func `a struct at the root of bare data has nowhere to keep its keys`() throws {
    let data = try Archive.encode([New.Item(title: "tea")])
    let error = try failure { try Archive.decode([Old.Item].self, from: data) }
    #expect(error.code == .unknownKey && error.path == "[0].quantity")
    #expect(try Archive.decode([TidyItem].self, from: data).first?.title == "tea")
    #expect(try ArchiveDocument(data: data).root?[0]?.decode(Old.Item.self).title == "tea")
  }

  @Test func `a key that a Codable type writes and never reads is not unknown`() throws {
    #expect(try roundTrip(Versioned(title: "tea")).title == "tea")
  }

  @Test func `a class that has nothing to do with the fallback is refused`() throws {
    let data = xmlArchive(xmlObject(class: 2), xmlClass("App.Coach"))
    #expect(try failure { try Archive.decode(Old.Shape.self, from: data) }.code == .unknownClass)
  }
}

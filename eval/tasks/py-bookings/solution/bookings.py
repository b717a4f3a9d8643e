def free_slots(bookings, opens, closes):
    """The gaps between bookings within opening hours, as (start, end) in minutes."""
    slots = []
    cursor = opens
    for start, end in [*sorted(bookings), (closes, closes)]:
        if min(start, closes) > cursor:
            slots.append((cursor, min(start, closes)))
        cursor = max(cursor, end)
    return slots

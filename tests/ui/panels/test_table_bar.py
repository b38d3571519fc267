TRANSPOSED = "sample,S1,S2,S3,S4\nclass,olive,rape,olive,rape\n400,0.3,0.7,0.2,0.8\n410,0.25,0.5,0.3,0.75\n"


def test_one_click_transposes_a_table_and_undo_turns_it_back(clerk):
    clerk.drop_text(TRANSPOSED)
    assert clerk.bar.switches[0].text() == "Transpose"
    clerk.click_on(clerk.bar.switches[0])
    clerk.wait()
    data = clerk.document.data
    assert (data.names, data.class_names) == (["sample", "class", "400", "410"], ("olive", "rape"))
    clerk.press("Ctrl+Z")
    assert clerk.document.data.names == ["sample", "S1", "S2", "S3", "S4"]


def test_a_first_click_on_an_opened_table_of_two_attributes_asks_and_adds_nothing(clerk):
    clerk.drop_text("u,v,kind\n1.5,1.5,a\n2.5,1.2,a\n8.5,9.5,b\n9.5,8.1,b\n")
    clerk.click((5, 5))
    assert len(clerk.document.data) == 4 and clerk.document.project.pinned
